#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_ballot : require
// The first lane of every quad is a helper. Each first-lane read has the same result whichever lane gives it.
layout(push_constant) uniform Push { float side; int rounds; float two; };
layout(binding = 0) buffer Log { uint total; uint ones[64]; uint table[]; };
layout(location = 0) out vec4 color;

void main() {
    uvec2 p = uvec2(gl_FragCoord.xy);
    if (((p.x | p.y) & 1) == 0)
        demote;
    uint claimed = 0;
    if (!helperInvocationEXT()) {
        uint lanes = subgroupBallotBitCount(subgroupBallot(true));
        if (subgroupElect())
            claimed = atomicAdd(total, lanes);
        claimed = subgroupBroadcastFirst(claimed);
    }
    uint early = subgroupBroadcastFirst(ones[8 * p.y + p.x]);
    float slope = dFdxFine(gl_FragCoord.x * float(early + table[uint(two * two)]));
    uint late = subgroupBroadcastFirst(ones[8 * p.x + p.y]);
    color = vec4(slope, early, late, claimed >= 100 && claimed < 164);
}

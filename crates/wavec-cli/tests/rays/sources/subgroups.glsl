// Which invocations share a subgroup is up to the implementation, so these shaders note only
// whether operations agree with each other.
#pragma shader lanes.rgen
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require
uint agreement(uint value) {
    uvec4 lanes = subgroupBallot(true);
    uint first = subgroupBallotFindLSB(lanes);
    return uint(subgroupAdd(1u) == subgroupBallotBitCount(lanes))
        | uint(subgroupExclusiveAdd(1u) == subgroupBallotBitCount(lanes & gl_SubgroupLtMask)) << 4
        | uint(subgroupShuffle(value, first) == subgroupBroadcastFirst(value)) << 8
        | uint(subgroupElect() == (gl_SubgroupInvocationID == first)) << 12;
}
void main() {
    uint value = pick(3);
    for (uint round = 0; round <= pick(1) % 3u; round++) {
        note(0, agreement(value));
        value = shoot(value);
        note(1, agreement(value));
    }
    note(2, value);
}
#pragma shader lanes.rchit
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
INCOMING Payload p;
void main() {
    bool agrees = subgroupInclusiveAdd(1u) == subgroupBallotInclusiveBitCount(subgroupBallot(true));
    p.value = stir(p.value, primitive()) + uint(agrees);
}
#pragma case subgroup-operations lanes.rgen miss=sky hit=lanes.rchit,face

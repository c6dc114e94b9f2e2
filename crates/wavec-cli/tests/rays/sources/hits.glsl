// Any-hit and intersection shaders.

#pragma shader clear.rgen
void main() { for (uint key = 0; key < 3; key++) note(key, shoot(key, gl_RayFlagsNoOpaqueEXT)); }

#pragma shader gather.rahit
INCOMING Payload p;
void main() {
    p.value += stir(primitive(), gl_HitKindEXT);
    ignoreIntersectionEXT;
}
#pragma case any-hit-ignore-all clear miss=sky hit=which+gather,gather
#pragma case any-hit-ignore-some four miss=sky hit=which+sieve,face
#pragma case any-hit-deepest-tree clear scene=lopsided size=5,3,1 miss=sky hit=gather

// The closest hit keeps its own weights, whichever candidates are refused after it.
#pragma shader cutout.rahit
hitAttributeEXT vec2 weights;
void cut(vec2 cell) { if (((uint(cell.x) ^ uint(cell.y)) & 1u) != 0u) ignoreIntersectionEXT; }
void main() { for (uint scale = 2; scale < 3 + (ID & 1u); scale++) cut(weights * float(scale)); }
#pragma case any-hit-cutout varied miss=built-ins.rmiss hit=built-ins.rchit+cutout,built-ins.rchit+sieve

#pragma shader stop.rahit
INCOMING Payload p;
void stop() { p.value += 10u; terminateRayEXT; }
void main() {
    for (uint round = 0; round < 1 + ID % 3u; round++)
        if (stir(primitive(), round) % 3u == 0u) stop();
    ignoreIntersectionEXT;
}
#pragma case any-hit-terminate clear scene=mixed miss=sky hit=count.rchit+stop,count.rchit+stop,count.rchit+stop+square,count.rchit+stop+square

#pragma shader layers.rint
struct Found { vec3 point; uint layer; uvec4 marks; };
hitAttributeEXT Found found;
void main() {
    for (uint step = 0; step < 2 + ID % 3u; step++) {
        uint layer = (step * 3u + ID) % 5u;
        float t = square(0.1 * float(layer) - 0.2);
        found.point = gl_ObjectRayOriginEXT + t * gl_ObjectRayDirectionEXT;
        found.layer = layer;
        found.marks = uvec4(step, primitive(), ID, 77u);
        reportIntersectionEXT(t, 20u * layer + step);
    }
    found.layer = 99u;
}
#pragma shader layers.rahit
struct Found { vec3 point; uint layer; uvec4 marks; };
hitAttributeEXT Found found;
void main() { if (stir(found.layer + gl_HitKindEXT, found.marks.y) % 3u == 0u) ignoreIntersectionEXT; }
#pragma shader layers.rchit
INCOMING Payload p;
struct Found { vec3 point; uint layer; uvec4 marks; };
hitAttributeEXT Found found;
void main() {
#ifdef LAVAPIPE // It gives the attributes that were written last, not those of the accepted report.
    vec3 point = gl_ObjectRayOriginEXT + gl_HitTEXT * gl_ObjectRayDirectionEXT;
    Found found = Found(point, gl_HitKindEXT / 20u, uvec4(gl_HitKindEXT % 20u, primitive(), ID, 77u));
#endif
    measure(p.value, found.point + gl_HitTEXT);
    p.value = stir(found.layer + 8u * gl_HitKindEXT, found.marks[ID & 3u] + primitive());
}
#pragma case procedural-one-report four scene=mixed miss=sky hit=which,which,face+square,which+square
#pragma case procedural-several-reports four scene=mixed miss=sky hit=which,face,layers.rchit+layers.rint,layers.rchit+layers.rint
#pragma case procedural-any-hit clear scene=mixed miss=sky optimize=1 hit=which+sieve,face,layers.rchit+layers.rahit+layers.rint,face+sieve+square
#pragma case procedural-ignore-all clear scene=mixed miss=sky hit=gather,gather,gather+layers.rint,gather+square

// The scene `single` has one box for each mask, so the order of all reports is known.
#pragma shader single.rgen
void main() {
    for (uint mask = 1; mask < 3; mask++) {
        ray = Payload(0u, 0u);
        uint flags = ID % 5u == 0u ? gl_RayFlagsTerminateOnFirstHitEXT : 0u;
        traceRayEXT(scene, flags, mask, 0u, 0u, 0u, vec3(0.1, 0.2, -3.0), 2.2, vec3(0.0, 0.0, 1.0), 3.8, 0);
        note(mask - 1u, ray.value);
    }
}
#pragma shader answers.rint
hitAttributeEXT uint history;
bool offer(uint step) { return reportIntersectionEXT(2.01 + float((ID * 5u + step * 7u) % 16u) / 8.0, history); }
void main() {
    uint answers = 1u;
    for (uint step = 0; step < 6; step++) {
        history = answers;
        answers = 2u * answers + uint(offer(step));
    }
}
#pragma shader answers.rahit
INCOMING Payload p;
hitAttributeEXT uint history;
void main() {
    p.value = stir(p.value, history + uint(gl_HitTEXT * 800.0 + 0.5));
    uint choice = pick(findMSB(gl_HitKindEXT)) % 5u;
    if (choice < 2u) ignoreIntersectionEXT;
    if (choice == 2u) terminateRayEXT;
}
#pragma shader answers.rchit
INCOMING Payload p;
hitAttributeEXT uint history;
#ifdef LAVAPIPE // As in layers.rchit.
#define history gl_HitKindEXT
#endif
void main() { p.value = stir(p.value + gl_HitKindEXT, history + uint(gl_HitTEXT * 800.0 + 0.5)); }
#pragma case procedural-report-results single.rgen scene=single miss=sky hit=answers.rchit+answers.rahit+answers.rint

#pragma shader shrink.rint
#ifdef LAVAPIPE // It reads the built-in once, before any report.
#define LIMIT (gl_RayTmaxEXT - 0.25 * float(step))
#else
#define LIMIT gl_RayTmaxEXT
#endif
void main() { for (uint step = 0; step < 1 + ID % 4u; step++) reportIntersectionEXT(LIMIT - 0.25, step); }
#pragma shader shrink.rchit
INCOMING Payload p;
void main() { p.value = gl_HitKindEXT + uint(gl_HitTEXT * 1000.0 + 0.5); }
#pragma case procedural-shrinking-interval single.rgen scene=single miss=sky hit=shrink.rchit+shrink.rint

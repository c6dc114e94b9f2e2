/* The registers of a vertex or fragment shader. The record holds RSRC1, RSRC2 and the pixel
 * inputs as they are programmed; RADV derives the others from facts in the record when it binds the
 * shader, and so does this file. Fields lie as in Mesa's gfx6.json to gfx12.json. */
#include "record.h"

enum {
    AT_PS_INPUT_ENA = 28,
    AT_PS_INPUT_ADDR = 32,
    AT_ATTRIBUTE_OF_SLOT = 244, /* a byte for each varying slot */
    AT_CLIP_MASK = 308,
    AT_CULL_MASK = 309,
    AT_VERTEX_ATTRIBUTES = 310,
    AT_PRIMITIVE_ATTRIBUTES = 311,
    AT_WRITES_POINT_SIZE = 312,
    AT_WRITES_LAYER = 313,
    AT_WRITES_VIEWPORT = 315,
    AT_WRITES_SHADING_RATE = 317,
    AT_PRIMITIVE_ID_PER_VERTEX = 319,
    AT_PRIMITIVE_ID_PER_PRIMITIVE = 320,
    AT_WAVE_SIZE = 321,
    AT_NGG_FLAGS = 326,
    AT_VERTEX_BUFFER_MASK = 344,
    AT_VERTEX_FLAGS = 358,
    AT_INPUT_MASKS = 404, /* words, see below */
    AT_INPUT_COUNT = 432,
    AT_CLIP_INPUT_MASK = 436,
    AT_PIXEL_FLAGS = 437,
    AT_DEPTH_LAYOUT = 442,
    AT_COLOR_FORMATS = 460,
    AT_COLOR_MASK = 464,
    AT_GROUP_LIMITS = 596, /* words: vertices in, primitives in, vertices out */
};

enum { SLOT_CLIP_DISTANCES = 17, SLOT_PRIMITIVE_ID = 21, SLOT_VIEWPORT = 23, SLOT_LOCATION_0 = 32 };
enum { ATTRIBUTE_FIRST_CONSTANT = 64, ATTRIBUTE_NONE = 255 };
enum { NGG = 3, NGG_PASSTHROUGH, NGG_CULLING };
enum { WRITES_MEMORY = 3, WRITES_Z, WRITES_STENCIL, WRITES_MASK, WRITES_ALPHA, READS_POINT_COORD = 10,
       READS_PRIMITIVE_ID, READS_VIEWPORT, DISCARDS, EARLY_TESTS, POST_DEPTH_COVERAGE };
/* The first two masks have a bit per location, the others a bit per input. */
enum { LOCATIONS, PRIMITIVE_LOCATIONS, SMOOTH, PER_VERTEX, PER_VERTEX_STRICT, SMOOTH_LOW_HALF, SMOOTH_HIGH_HALF };
enum { FORMAT_ZERO, FORMAT_32_R, FORMAT_32_GR, FORMAT_32_AR, FORMAT_UINT16 = 7, FORMAT_32_ABGR = 9 };

/* Of SPI_PS_INPUT_CNTL. */
enum {
    NO_ATTRIBUTE = 1 << 5, FLAT_SHADE = 1 << 10, ROTATE_PC_PTR = 1 << 11, PRIM_ATTR = 1 << 12,
    PT_SPRITE_TEX = 1 << 17, FP16_LOW = 1 << 19 | 1 << 24, FP16_HIGH = 1 << 25,
};

struct named { const char *name; uint32_t value; };

static void put_registers(const struct named *list, FILE *json)
{
    for (const struct named *r = list; r->name; r++)
        fprintf(json, "%s\"%s\":%u", r == list ? ",\"registers\":{" : ",", r->name, r->value);
    fputs("}", json);
}

/* One element of "varyings": which it is, and the bits of SPI_PS_INPUT_CNTL that this stage decides. */
static void put_varying(FILE *json, uint32_t *count, const char *kind, int index, uint32_t control)
{
    fputs((*count)++ ? "," : "", json);
    if (index < 0)
        fprintf(json, "[\"%s\",%u]", kind, control);
    else
        fprintf(json, "[{\"%s\":%d},%u]", kind, index, control);
}

static void put_output(FILE *json, uint32_t *count, const char *kind, int index, uint32_t attribute, uint32_t flags)
{
    if (attribute < ATTRIBUTE_FIRST_CONSTANT)
        put_varying(json, count, kind, index, attribute | flags);
    else if (attribute != ATTRIBUTE_NONE)
        put_varying(json, count, kind, index, NO_ATTRIBUTE | (attribute - ATTRIBUTE_FIRST_CONSTANT) << 8);
}

bool vertex_needs_draw_id(const uint8_t *record)
{
    return bit(record, AT_VERTEX_FLAGS, 0);
}

bool vertex_is_ngg(const uint8_t *record)
{
    return bit(record, AT_NGG_FLAGS, NGG);
}

static uint32_t stages_enabled(const uint8_t *record, enum generation generation)
{
    bool wave32 = record[AT_WAVE_SIZE] == 32, passthrough = bit(record, AT_NGG_FLAGS, NGG_PASSTHROUGH);
    uint32_t groups_in_wave = generation >= GFX9 ? 2 << 15 : 0;
    if (!vertex_is_ngg(record))
        return groups_in_wave | wave32 << 23;
    if (generation >= GFX12)
        return wave32 << 22 | passthrough << 26;
    return 2 << 3 | 1 << 13 | groups_in_wave | wave32 << 22 | passthrough << 25 | (passthrough && generation >= GFX11) << 26;
}

/* GFX12 has these fields in SPI_SHADER_GS_OUT_CONFIG_PS. */
static uint32_t output_config(const uint8_t *record, enum generation generation)
{
    uint32_t per_vertex = record[AT_VERTEX_ATTRIBUTES], per_primitive = record[AT_PRIMITIVE_ATTRIBUTES];
    uint32_t last = per_vertex ? per_vertex - 1 : 0, none = generation >= GFX10 && !(per_vertex + per_primitive);
    return generation >= GFX12 ? last | per_primitive << 5 | none << 10 : last << 1 | none << 7 | per_primitive << 8;
}

bool put_vertex_state(const uint8_t *record, enum generation generation, FILE *json)
{
    bool ngg = vertex_is_ngg(record);
    uint32_t vertices = word(record, AT_GROUP_LIMITS, 0), primitives = word(record, AT_GROUP_LIMITS, 1);
    if (bit(record, AT_NGG_FLAGS, NGG_CULLING) || (ngg && (vertices - 1 > 255 || primitives - 1 > 255)) ||
        (record[AT_WAVE_SIZE] != 32 && record[AT_WAVE_SIZE] != 64))
        return false;

    /* The distances are packed: those that clip, then those that only cull. */
    uint32_t clips = __builtin_popcount(record[AT_CLIP_MASK]);
    uint32_t distances = clips + __builtin_popcount(record[AT_CULL_MASK]);
    uint32_t misc_fields = record[AT_WRITES_POINT_SIZE] << 16 | record[AT_WRITES_LAYER] << 18 |
                           record[AT_WRITES_VIEWPORT] << 19 | record[AT_WRITES_SHADING_RATE] << 28;
    uint32_t vectors = (misc_fields != 0) | (distances > 0) << 1 | (distances > 4) << 2;
    uint32_t primitive_group = generation >= GFX12 ? 256 << 21 | 1u << 31 : generation >= GFX11 ? 252 << 21 : 0;
    put_registers((struct named[]){
        {ngg ? "SPI_SHADER_PGM_RSRC1_GS" : "SPI_SHADER_PGM_RSRC1_VS", word(record, AT_RSRC, 0)},
        {ngg ? "SPI_SHADER_PGM_RSRC2_GS" : "SPI_SHADER_PGM_RSRC2_VS", word(record, AT_RSRC, 1)},
        {"VGT_SHADER_STAGES_EN", stages_enabled(record, generation)},
        {"VGT_PRIMITIVEID_EN", record[AT_PRIMITIVE_ID_PER_VERTEX] << (ngg ? 2 : 0)},
        {"VGT_GS_MODE", record[AT_PRIMITIVE_ID_PER_VERTEX] && !ngg},
        {generation >= GFX12 ? "SPI_SHADER_GS_OUT_CONFIG_PS" : "SPI_VS_OUT_CONFIG", output_config(record, generation)},
        {"SPI_SHADER_POS_FORMAT", 0x4444 >> 4 * (3 - __builtin_popcount(vectors))},
        {"PA_CL_VS_OUT_CNTL", ((1 << clips) - 1) | ((1 << distances) - 1) << 8 | misc_fields | vectors << 21 |
                              (generation >= GFX10_3 ? vectors != 0 : misc_fields != 0) << 24},
        {ngg ? "GE_CNTL" : NULL, primitives | vertices << 9 | primitive_group},
        {"GE_MAX_OUTPUT_PER_SUBGROUP", word(record, AT_GROUP_LIMITS, 2)},
        {0}}, json);

    const uint8_t *attribute = record + AT_ATTRIBUTE_OF_SLOT;
    uint32_t count = 0;
    fputs(",\"varyings\":[", json);
    for (int i = 0; i < 2; i++)
        put_output(json, &count, "distances", i, attribute[SLOT_CLIP_DISTANCES + i], 0);
    for (int i = 0; i < 32; i++)
        put_output(json, &count, "location", i, attribute[SLOT_LOCATION_0 + i], 0);
    put_output(json, &count, "viewport_index", -1, attribute[SLOT_VIEWPORT], 0);
    put_output(json, &count, "primitive_id", -1, attribute[SLOT_PRIMITIVE_ID],
               record[AT_PRIMITIVE_ID_PER_PRIMITIVE] * PRIM_ATTR);
    fputs("],\"vertex_buffers\":[", json);
    for (uint32_t binding = 0, listed = 0; binding < 32; binding++)
        if (bit(record, AT_VERTEX_BUFFER_MASK, binding))
            fprintf(json, "%s%u", listed++ ? "," : "", binding);
    fputs("]", json);
    return true;
}

static uint32_t input_control(const uint8_t *record, uint32_t input)
{
    static const uint32_t by_priority[][2] = {
        {PER_VERTEX, NO_ATTRIBUTE | FLAT_SHADE}, {PER_VERTEX_STRICT, NO_ATTRIBUTE | FLAT_SHADE | ROTATE_PC_PTR},
        {SMOOTH_HIGH_HALF, FP16_LOW | FP16_HIGH}, {SMOOTH_LOW_HALF, FP16_LOW}, {SMOOTH, 0},
    };
    for (size_t i = 0; i < sizeof by_priority / sizeof *by_priority; i++)
        if (bit(record, AT_INPUT_MASKS + 4 * by_priority[i][0], input))
            return by_priority[i][1];
    return FLAT_SHADE;
}

static uint32_t depth_format(bool z, bool stencil, bool mask, bool alpha)
{
    if (mask && !z && !alpha)
        return FORMAT_UINT16;
    if (mask || (stencil && alpha))
        return FORMAT_32_ABGR;
    return alpha ? FORMAT_32_AR : stencil ? FORMAT_32_GR : z ? FORMAT_32_R : FORMAT_ZERO;
}

bool put_pixel_state(const uint8_t *record, enum generation generation, FILE *json)
{
#define FACT(name) bit(record, AT_PIXEL_FLAGS, name)
    uint32_t z_format = depth_format(FACT(WRITES_Z), FACT(WRITES_STENCIL), FACT(WRITES_MASK), FACT(WRITES_ALPHA));
    uint32_t color_formats = 0;
    for (int target = 7; target >= 0; target--) {
        uint32_t format = word(record, AT_COLOR_FORMATS, 0) >> 4 * target & 15;
        color_formats = format ? color_formats << 4 | format : color_formats;
    }
    /* Hardware ignores a kill unless some export has a format. Before GFX10 it always needs one. */
    if (!color_formats && !z_format && (FACT(DISCARDS) || generation < GFX10))
        color_formats = FORMAT_32_R;
    /* The record's layouts are none, any, greater, less and unchanged. */
    uint32_t conservative_z = record[AT_DEPTH_LAYOUT] == 3 ? 1 : record[AT_DEPTH_LAYOUT] == 2 ? 2 : 0;
    put_registers((struct named[]){
        {"SPI_SHADER_PGM_RSRC1_PS", word(record, AT_RSRC, 0)},
        {"SPI_SHADER_PGM_RSRC2_PS", word(record, AT_RSRC, 1)},
        {"SPI_PS_INPUT_ENA", word(record, AT_PS_INPUT_ENA, 0)},
        {"SPI_PS_INPUT_ADDR", word(record, AT_PS_INPUT_ADDR, 0)},
        {"SPI_PS_IN_CONTROL", (generation < GFX12 ? word(record, AT_INPUT_COUNT, 0) : 0) | (record[AT_WAVE_SIZE] == 32) << 15},
        {"SPI_SHADER_COL_FORMAT", color_formats},
        {"SPI_SHADER_Z_FORMAT", z_format},
        {"CB_SHADER_MASK", word(record, AT_COLOR_MASK, 0)},
        {"DB_SHADER_CONTROL", FACT(WRITES_Z) | FACT(WRITES_STENCIL) << 1 |
                              (FACT(EARLY_TESTS) || !FACT(WRITES_MEMORY)) << 4 | FACT(DISCARDS) << 6 |
                              FACT(WRITES_MASK) << 8 | FACT(WRITES_MEMORY) * 3 << 9 | FACT(EARLY_TESTS) << 12 |
                              conservative_z << 13 | FACT(POST_DEPTH_COVERAGE) << 23},
        {generation >= GFX12 ? "SPI_SHADER_GS_OUT_CONFIG_PS" : NULL, word(record, AT_INPUT_COUNT, 0) << 11},
        {0}}, json);

    uint32_t count = 0;
    fputs(",\"varyings\":[", json);
    if (FACT(READS_POINT_COORD))
        put_varying(json, &count, "point_coord", -1, PT_SPRITE_TEX | NO_ATTRIBUTE);
    for (int i = 0; i < 2; i++)
        if (record[AT_CLIP_INPUT_MASK] >> 4 * i & 15)
            put_varying(json, &count, "distances", i, 0);
    for (int i = 0; i < 32; i++)
        if (bit(record, AT_INPUT_MASKS + 4 * LOCATIONS, i))
            put_varying(json, &count, "location", i, input_control(record, count));
    if (FACT(READS_VIEWPORT))
        put_varying(json, &count, "viewport_index", -1, FLAT_SHADE);
    if (FACT(READS_PRIMITIVE_ID))
        put_varying(json, &count, "primitive_id", -1, FLAT_SHADE);
    for (int i = 0; i < 32; i++)
        if (bit(record, AT_INPUT_MASKS + 4 * PRIMITIVE_LOCATIONS, i))
            put_varying(json, &count, "location", i, PRIM_ATTR);
    fputs("]", json);
    return count == word(record, AT_INPUT_COUNT, 0);
#undef FACT
}

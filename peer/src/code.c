/* What is read from RADV's record of a shader is checked against the rest of the record, so that
 * another layout is an error. */
#include "code.h"
#include "record.h"

#include <stdlib.h>

enum {
    AT_INVOCATIONS = 64,
    AT_INLINE_PUSH_MASK = 72, /* two words */
    AT_USER_DATA_REGISTER = 88,
    AT_SET_SLOTS = 112, /* a slot is two bytes: first SGPR, count */
    AT_OTHER_SLOTS = 180,
    AT_WORKGROUP = 472, /* three words */
    AT_SIZES = 632,     /* words: record, padding, code, its executable part, ... */

    SLOT_SCRATCH = 0,
    SLOT_PUSH = 1,
    SLOT_INLINE_PUSH = 2,
    SLOT_SET_TABLE = 3,
    SLOT_VIEW_INDEX = 4,
    SLOT_NGG_LDS_LAYOUT = 10,
    SLOT_NGG_STATE = 11,
    SLOT_EPILOG = 17,
    SLOT_WORKGROUP_COUNT = 20,
    SLOT_VERTEX_BUFFERS = 20,
    SLOT_DRAW_PARAMETERS = 21,
    SLOT_PROLOG_INPUTS = 22,
    SLOT_PIXEL_STATE = 24,

    COMPUTE_USER_DATA_0 = 0xb900,
    GS_USER_DATA_0 = 0xb230,
    VS_USER_DATA_0 = 0xb130,
    PS_USER_DATA_0 = 0xb030,
    MAX_USER_SGPRS = 32,
};

static const char other_layout[] = "--code does not know this Mesa's shader record";

/* Debian 12's Vulkan headers predate the extension, so its four structures are spelt out. */
static uint8_t *fetch_record(const struct driver *d, VkPipeline pipeline, size_t *size)
{
    VkResult (*create)(VkDevice, const void *, const void *, void *) = driver_function(d, "vkCreatePipelineBinariesKHR");
    VkResult (*get)(VkDevice, const void *, void *, size_t *, void *) = driver_function(d, "vkGetPipelineBinaryDataKHR");
    void (*destroy)(VkDevice, void *, const void *) = driver_function(d, "vkDestroyPipelineBinaryKHR");

    void *binary = NULL;
    struct { uint32_t type; void *next, *data; VkPipeline pipeline; void *info; } from = {1000483001, .pipeline = pipeline};
    struct { uint32_t type; void *next; uint32_t count; void **list; } to = {1000483009, NULL, 1, &binary};
    if (!create || create(d->device, &from, NULL, &to) || !binary)
        return NULL;

    struct { uint32_t type; void *next, *binary; } which = {1000483006, NULL, binary};
    struct { uint32_t type; void *next; uint32_t size; uint8_t bytes[32]; } key = {1000483003};
    uint8_t *record = get(d->device, &which, &key, size, NULL) ? NULL : malloc(*size);
    if (record && get(d->device, &which, &key, size, record))
        free(record), record = NULL;
    destroy(d->device, binary, NULL);
    return record;
}

/* The names of the user SGPRs, filled in slot by slot. */
struct sgprs {
    char names[MAX_USER_SGPRS][32];
    uint32_t count, named;
};

static void name_sgpr(struct sgprs *s, uint32_t sgpr, const char *format, uint32_t number)
{
    if (sgpr < s->count && !s->names[sgpr][0])
        snprintf(s->names[sgpr], sizeof *s->names, format, number), s->named++;
    else
        s->named = MAX_USER_SGPRS + 1; /* can no longer equal the count */
}

static void name_slot(const uint8_t *record, struct sgprs *s, uint32_t slot, const char *format)
{
    const uint8_t *place = record + AT_OTHER_SLOTS + 2 * slot;
    for (uint32_t i = 0; i < place[1]; i++)
        name_sgpr(s, place[0] + i, format, i);
}

static bool name_user_sgprs(const uint8_t *record, VkShaderStageFlagBits stage, struct sgprs *s)
{
    if (s->count > MAX_USER_SGPRS)
        return false;
    const uint8_t (*sets)[2] = (const void *)(record + AT_SET_SLOTS);
    const uint8_t (*slots)[2] = (const void *)(record + AT_OTHER_SLOTS);
    for (uint32_t set = 0; set < MAX_SETS; set++)
        if (sets[set][1])
            name_sgpr(s, sets[set][0], "set:%u", set);
    name_slot(record, s, SLOT_PUSH, "push_address");
    name_slot(record, s, SLOT_SET_TABLE, "set_table");
    name_slot(record, s, SLOT_VIEW_INDEX, "view_index");
    if (stage == VK_SHADER_STAGE_COMPUTE_BIT) {
        name_slot(record, s, SLOT_SCRATCH, "scratch:%u");
        name_slot(record, s, SLOT_WORKGROUP_COUNT,
                  slots[SLOT_WORKGROUP_COUNT][1] == 3 ? "group_count:%u" : "group_count_address:%u");
    } else if (stage == VK_SHADER_STAGE_FRAGMENT_BIT) {
        name_slot(record, s, SLOT_SCRATCH, "rings:%u");
        name_slot(record, s, SLOT_EPILOG, "epilog:%u");
        name_slot(record, s, SLOT_PIXEL_STATE, "pixel_state");
    } else {
        if (!vertex_is_ngg(record))
            name_slot(record, s, SLOT_SCRATCH, "rings:%u");
        name_slot(record, s, SLOT_PROLOG_INPUTS, "prolog_inputs:%u");
        name_slot(record, s, SLOT_VERTEX_BUFFERS, "vertex_buffers");
        name_slot(record, s, SLOT_NGG_LDS_LAYOUT, "lds_layout");
        name_slot(record, s, SLOT_NGG_STATE, "ngg_state");
        const char *names[] = {"base_vertex", vertex_needs_draw_id(record) ? "draw_id" : "base_instance", "base_instance"};
        for (uint32_t i = 0; i < slots[SLOT_DRAW_PARAMETERS][1] && i < 3; i++)
            name_sgpr(s, slots[SLOT_DRAW_PARAMETERS][0] + i, names[i], 0);
    }
    for (uint32_t i = 0, sgpr = slots[SLOT_INLINE_PUSH][0]; i < 64; i++)
        if (word(record, AT_INLINE_PUSH_MASK, i / 32) >> i % 32 & 1)
            name_sgpr(s, sgpr++, "push:%u", 4 * i);
    return s->named == s->count;
}

static void put_bindings(const struct driver *d, const struct job *job, FILE *json)
{
    PFN_vkGetDescriptorSetLayoutBindingOffsetEXT get_offset = driver_function(d, "vkGetDescriptorSetLayoutBindingOffsetEXT");
    fputs(",\"bindings\":[", json);
    for (uint32_t i = 0; i < job->shader->binding_count; i++) {
        const struct binding *b = &job->shader->bindings[i];
        VkDeviceSize offset;
        get_offset(d->device, job->sets[b->set], b->binding, &offset);
        fprintf(json, "%s{\"set\":%u,\"binding\":%u,\"type\":%u,\"count\":%u,\"offset\":%u}", i ? "," : "", b->set,
                b->binding, b->type, b->count, (uint32_t)offset);
    }

    PFN_vkGetDescriptorEXT get_descriptor = driver_function(d, "vkGetDescriptorEXT");
    VkDescriptorAddressInfoEXT range = {VK_STRUCTURE_TYPE_DESCRIPTOR_ADDRESS_INFO_EXT, .address = 256, .range = 4};
    VkDescriptorGetInfoEXT info = {VK_STRUCTURE_TYPE_DESCRIPTOR_GET_INFO_EXT, .type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .data.pStorageBuffer = &range};
    uint32_t descriptor[4];
    get_descriptor(d->device, &info, sizeof descriptor, descriptor);
    fprintf(json, "],\"buffer_word3\":%u", descriptor[3]);
}

static bool put_compute_state(const uint8_t *record, FILE *json)
{
    uint32_t x = word(record, AT_WORKGROUP, 0), y = word(record, AT_WORKGROUP, 1), z = word(record, AT_WORKGROUP, 2);
    fprintf(json, ",\"workgroup\":[%u,%u,%u],\"rsrc1\":%u,\"rsrc2\":%u,\"rsrc3\":%u", x, y, z, word(record, AT_RSRC, 0),
            word(record, AT_RSRC, 1), word(record, AT_RSRC, 2));
    return x * y * z == word(record, AT_INVOCATIONS, 0);
}

static const char *put_record(const uint8_t *record, size_t size, VkShaderStageFlagBits stage,
                              enum generation generation, FILE *bin, FILE *json)
{
    bool compute = stage == VK_SHADER_STAGE_COMPUTE_BIT, vertex = stage == VK_SHADER_STAGE_VERTEX_BIT;
    if (size < AT_SIZES + 16 || word(record, AT_SIZES, 0) != size)
        return other_layout;
    uint32_t vertex_user_data = vertex_is_ngg(record) ? GS_USER_DATA_0 : VS_USER_DATA_0;
    if (word(record, AT_USER_DATA_REGISTER, 0) != (compute ? COMPUTE_USER_DATA_0 : vertex ? vertex_user_data : PS_USER_DATA_0))
        return other_layout;
    uint32_t code_size = word(record, AT_SIZES, 2), exec_size = word(record, AT_SIZES, 3);
    uint32_t rsrc2 = word(record, AT_RSRC, 1);
    struct sgprs user = {.count = (rsrc2 >> 1 & 31) | (compute ? 0 : (rsrc2 >> (generation == GFX9 ? 28 : 27) & 1) << 5)};
    if (code_size > size - AT_SIZES || exec_size > code_size || !name_user_sgprs(record, stage, &user) ||
        !(compute ? put_compute_state(record, json) : (vertex ? put_vertex_state : put_pixel_state)(record, generation, json)))
        return other_layout;

    fwrite(record + size - code_size, 1, code_size, bin);
    fprintf(json, ",\"exec_size\":%u,\"lds_size\":%u,\"scratch_per_wave\":%u,\"user_sgprs\":[", exec_size,
            word(record, AT_LDS_BYTES, 0), word(record, AT_SCRATCH_BYTES_PER_WAVE, 0));
    for (uint32_t i = 0; i < user.count; i++)
        fprintf(json, "%s\"%s\"", i ? "," : "", user.names[i]);
    fputs("]", json);
    return NULL;
}

const char *code_write(const struct driver *d, const struct job *job, enum generation generation, VkPipeline pipeline,
                       FILE *bin, FILE *json)
{
    VkPipelineExecutablePropertiesKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    VkPipelineInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    d->GetPipelineExecutablePropertiesKHR(d->device, &info, &(uint32_t){1}, &executable);
    fprintf(json, "{\"wave\":%u", executable.subgroupSize);

    size_t size;
    uint8_t *record = fetch_record(d, pipeline, &size);
    const char *error = record ? put_record(record, size, job->shader->stage, generation, bin, json)
                               : "the driver hands out no pipeline binary";
    free(record);
    if (error)
        return error;
    put_bindings(d, job, json);
    fputs("}\n", json);
    return NULL;
}

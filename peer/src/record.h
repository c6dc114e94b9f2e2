/* RADV's own record of a shader, which VK_KHR_pipeline_binary hands out. Its layout is private and
 * changes between releases; every offset that is read with these functions is Mesa 26.1's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum generation { GFX6, GFX7, GFX8, GFX9, GFX10, GFX10_3, GFX11, GFX12 };

enum {
    AT_LDS_BYTES = 24,
    AT_SCRATCH_BYTES_PER_WAVE = 40,
    AT_RSRC = 48, /* three words */
};

static inline uint32_t word(const uint8_t *record, size_t offset, size_t index)
{
    uint32_t value;
    memcpy(&value, record + offset + 4 * index, sizeof value);
    return value;
}

static inline uint32_t bit(const uint8_t *record, size_t offset, uint32_t index)
{
    return record[offset + index / 8] >> index % 8 & 1;
}

/* Whether the vertex shader takes a draw id, between its first vertex and its first instance. */
bool vertex_needs_draw_id(const uint8_t *record);

/* Whether it runs in the geometry stage, not in the legacy vertex stage. */
bool vertex_is_ngg(const uint8_t *record);

/* These add a stage's members to a JSON object, and return false if the record is not of that layout. */
bool put_vertex_state(const uint8_t *record, enum generation generation, FILE *json);
bool put_pixel_state(const uint8_t *record, enum generation generation, FILE *json);

/* --code: a shader's raw machine code, and the state that it expects at launch. */
#pragma once

#include "driver.h"
#include "record.h"

#include <stdio.h>

/* Writes the code to `bin` and one JSON object to `json`. Returns NULL or an error message. */
const char *code_write(const struct driver *d, const struct job *job, enum generation generation, VkPipeline pipeline,
                       FILE *bin, FILE *json);

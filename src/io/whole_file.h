/* A small file, replaced at once and whole, outside any task's commit. */
#pragma once

#include "io/staged_file.h"

MUST_USE Status whole_file_write(Staging staging, Str bytes, Error *err);

/* The keys of a cBase's key-value metadata (docs/cbase-format.md). N is a column's number, from 0. */
#pragma once

#define CBASE_FORMAT_VERSION "1"

#define KEY_FORMAT "penstock.format"
#define KEY_TABLE "penstock.table."   /* and a property's name */
#define KEY_COLUMN "penstock.column." /* and N, a dot, and one of these: */
#define KEY_TYPE "type"
#define KEY_UNKNOWNS "unknowns"
#define KEY_PROPERTY "property." /* and its name */

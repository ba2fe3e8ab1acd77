/* cgo cannot write `const`, so the exports use these names. The compiler then
 * checks them against lemango.h. */
#pragma once

#include <stdlib.h>

#include "lemango.h"

typedef const char const_char;
typedef const char *const const_string;
typedef const lemango_error const_error;
typedef const int32_t const_int32;
typedef const double const_double;
typedef const lemango_arrays const_arrays;
typedef const lemango_matrix const_matrix;
typedef const lemango_graphs const_graphs;
typedef const lemango_kernel const_kernel;
typedef const lemango_svm const_svm;
typedef const lemango_gnn const_gnn;
typedef const lemango_model const_model;

/* A handle is only an address, but Go's generics need complete types. */
struct lemango_graphs { char unused; };
struct lemango_kernel { char unused; };
struct lemango_svm { char unused; };
struct lemango_model { char unused; };
struct lemango_gnn { char unused; };

/* lemango: graph kernels and higher-order graph neural networks.
 *
 * Every function that can fail returns a status and, if `error` is not NULL,
 * writes a message there; its outputs are then untouched. Inputs are copied, so
 * the caller keeps its memory. Release each handle, and each array or string
 * that the library returns, with lemango_free. Threads may share handles.
 * A process that has loaded the library must not fork without exec. */
#ifndef LEMANGO_H
#define LEMANGO_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  LEMANGO_OK = 0,
  LEMANGO_BAD_INPUT = 1,
  LEMANGO_TOO_LARGE = 2, /* refused, as it cannot fit in memory */
  LEMANGO_FILE_ERROR = 3,
  LEMANGO_INTERNAL = 5 /* a bug in lemango */
} lemango_status;

typedef struct {
  char message[1024];
} lemango_error;

typedef struct lemango_graphs lemango_graphs;
typedef struct lemango_kernel lemango_kernel;
typedef struct lemango_svm lemango_svm;
typedef struct lemango_gnn lemango_gnn;

/* A dense matrix, row by row. */
typedef struct {
  int64_t rows, columns;
  double *data;
} lemango_matrix;

/* Compressed sparse rows: row i has values[p] in column index[p] for
 * start[i] <= p < start[i + 1]. Free all three arrays. */
typedef struct {
  int64_t rows, columns;
  int64_t *start;
  int32_t *index;
  double *values;
} lemango_sparse;

/* A collection as flat arrays. Graph i has the vertices node_start[i] to
 * node_start[i + 1] - 1, and likewise its edges. Leave optional parts zero. */
typedef struct {
  int64_t graphs;
  const int64_t *node_start, *edge_start; /* graphs + 1 entries, from 0 */
  const int32_t *from, *to; /* each edge once; its ends count from 0 within its graph */
  int directed;
  const int64_t *node_labels, *edge_labels;
  int64_t node_dimension, edge_dimension;
  const double *node_attributes, *edge_attributes; /* a row per vertex, per edge */
  const double *weights;
} lemango_arrays;

/* Releases a handle, an array or a string of this library. NULL is ignored. */
void lemango_free(void *pointer);

/* Limits later calls to so many threads; 0, the default, is every core. */
void lemango_set_threads(int threads);

lemango_status lemango_graphs_from_arrays(const lemango_arrays *arrays, lemango_graphs **graphs, lemango_error *error);

/* Reads a TUDataset folder or zip. `targets`, unless NULL, receives a row per
 * graph: its class or regression targets, or no columns. */
lemango_status lemango_read_tu(const char *path, int directed, lemango_graphs **graphs, lemango_matrix *targets,
                               lemango_error *error);

lemango_status lemango_read_graph6(const char *path, lemango_graphs **graphs, lemango_error *error);

/* Fits a kernel to graphs. The description is the name of a Python class, or JSON
 * with its parameters: {"name": "HigherOrderWL", "k": 3, "normalize": false}. */
lemango_status lemango_kernel_fit(const char *description, const lemango_graphs *graphs, lemango_kernel **kernel,
                                  lemango_error *error);

/* Computes the kernel of each of `graphs` (a row) with each fitted graph. With
 * NULL, that of the fitted graphs with themselves. */
lemango_status lemango_kernel_matrix(const lemango_kernel *kernel, const lemango_graphs *graphs, lemango_matrix *matrix,
                                     lemango_error *error);

/* Computes features whose products are the kernel. The columns are the colours
 * of the fitted graphs or, if `hashed` is positive, so many hashed ones. */
lemango_status lemango_kernel_features(const lemango_kernel *kernel, const lemango_graphs *graphs, int64_t hashed,
                                       lemango_sparse *features, lemango_error *error);

/* Trains a support vector classifier on a square kernel matrix and a class, from
 * 0, per row. Of several values of C, in increasing order, 10-fold
 * cross-validation picks one. */
lemango_status lemango_svm_fit(const lemango_matrix *matrix, const int32_t *classes, const double *cs, int64_t n_cs,
                               lemango_svm **svm, lemango_error *error);

/* Writes a class to the caller's array for each row of a matrix of new graphs by training graphs. */
lemango_status lemango_svm_predict(const lemango_svm *svm, const lemango_matrix *matrix, int32_t *classes,
                                   lemango_error *error);

/* Trains a k-GNN on a class per graph or, if `classes` is NULL, on a row of
 * `targets`. `options` is NULL or JSON with parameters of KGNNClassifier, where
 * 0 stands for None: {"orders": [1, 2], "epochs": 20}. */
lemango_status lemango_gnn_train(const char *options, const lemango_graphs *graphs, const int32_t *classes,
                                 const lemango_matrix *targets, lemango_gnn **gnn, lemango_error *error);

/* Computes a row per graph: the probability of each class, or the targets. */
lemango_status lemango_gnn_predict(const lemango_gnn *gnn, const lemango_graphs *graphs, lemango_matrix *outputs,
                                   lemango_error *error);

#ifdef __cplusplus
}
#endif

#endif

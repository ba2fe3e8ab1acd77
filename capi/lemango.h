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

#define LEMANGO_VERSION "0.2.0"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
  LEMANGO_OK = 0,
  LEMANGO_BAD_INPUT = 1,
  LEMANGO_TOO_LARGE = 2, /* refused, as it cannot fit in memory */
  LEMANGO_FILE_ERROR = 3,
  LEMANGO_CANCELLED = 4,
  LEMANGO_INTERNAL = 5 /* a bug in lemango */
} lemango_status;

typedef struct {
  char message[1024];
} lemango_error;

typedef struct lemango_graphs lemango_graphs;
typedef struct lemango_kernel lemango_kernel;
typedef struct lemango_model lemango_model;
typedef struct lemango_svm lemango_svm;
typedef struct lemango_gnn lemango_gnn;

/* A dense matrix, row by row. */
typedef struct {
  int64_t rows, columns;
  double *data;
} lemango_matrix;

/* Strings in UTF-8. Free `items` alone; the text goes with it. */
typedef struct {
  int64_t count;
  char **items;
} lemango_strings;

/* How a label is written: as a string, or as JSON, which is an integer, a string
 * in quotes, or a list of these for a tuple. The string "6" is not the integer 6. */
typedef enum { LEMANGO_STRINGS = 0, LEMANGO_JSON = 1 } lemango_syntax;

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

/* Returns the LEMANGO_VERSION of the library that is loaded. Do not free it. */
const char *lemango_version(void);

/* Asks the call in progress that was given this `error` to stop soon, with
 * LEMANGO_CANCELLED; with NULL, every call in progress. Returns how many it found.
 * Call it from another thread, not from a signal handler. */
int lemango_cancel(const lemango_error *error);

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

/* Reads and writes Graphs in the file of Python's lemango.save and lemango.load. */
lemango_status lemango_graphs_load(const char *path, lemango_graphs **graphs, lemango_error *error);
lemango_status lemango_graphs_save(const lemango_graphs *graphs, const char *path, lemango_error *error);

/* Returns the number of graphs, or -1 if the handle is not that of a collection. */
int64_t lemango_graphs_count(const lemango_graphs *graphs);

/* Makes a collection with other labels: one for each vertex, and for each edge, of
 * all graphs in turn. NULL keeps those that there are. */
lemango_status lemango_graphs_with_labels(const lemango_graphs *graphs, const char *const *node_labels,
                                          const char *const *edge_labels, lemango_syntax syntax,
                                          lemango_graphs **result, lemango_error *error);

/* Makes a collection whose labelled vertices each have one more named fact, such as an
 * atom's "charge", for kernels whose `node_labels` name it. */
lemango_status lemango_graphs_with_part(const lemango_graphs *graphs, const char *name, const char *const *values,
                                        lemango_syntax syntax, lemango_graphs **result, lemango_error *error);

/* Makes a collection with a row of numbers per graph, for Descriptors and networks. */
lemango_status lemango_graphs_with_descriptors(const lemango_graphs *graphs, const lemango_matrix *descriptors,
                                               lemango_graphs **result, lemango_error *error);

/* Models. They give what they give in Python and Go, whichever of the three trained them. */

/* Trains a KernelSVC, KernelRidge, KGNNClassifier, KGNNRegressor, GNNClassifier or GNNRegressor
 * with Python's defaults. The description is that name, or JSON with parameters:
 * {"name": "KernelSVC", "kernel": {"name": "ShortestPath"}, "Cs": [1, 10]}.
 * Give a class name per graph, or else a row of `targets`, and NULL for the other.
 * A classifier's `targets` are one column of any whole numbers. */
lemango_status lemango_model_fit(const char *description, const lemango_graphs *graphs, const char *const *class_names,
                                 const lemango_matrix *targets, lemango_model **model, lemango_error *error);

/* Writes to the caller's array the accuracy of a KernelSVC on each of so many stratified folds,
 * when it is trained on the others. The kernel is described as for lemango_kernel_fit.
 * The classes, one per graph, are any whole numbers. */
lemango_status lemango_cross_validate(const char *kernel, const lemango_graphs *graphs, const double *classes,
                                      int folds, uint64_t seed, double *accuracies, lemango_error *error);

/* Reads and writes the file of Python's lemango.save and lemango.load. */
lemango_status lemango_model_load(const char *path, lemango_model **model, lemango_error *error);
lemango_status lemango_model_save(const lemango_model *model, const char *path, lemango_error *error);

/* Lists a classifier's classes in the order of its columns, as Python's str writes
 * them. A regressor has none. */
lemango_status lemango_model_classes(const lemango_model *model, lemango_strings *classes, lemango_error *error);

/* Computes Python's predict: a row per graph, with a column per target or task.
 * Classes that are strings need lemango_model_classify. */
lemango_status lemango_model_predict(const lemango_model *model, const lemango_graphs *graphs,
                                     lemango_matrix *predictions, lemango_error *error);

/* Names the class of each graph; with several tasks, all of one graph's and then the next's. */
lemango_status lemango_model_classify(const lemango_model *model, const lemango_graphs *graphs,
                                      lemango_strings *classes, lemango_error *error);

/* Computes Python's decision_function: a column per class or, with two classes, one
 * that is positive for the second. */
lemango_status lemango_model_decisions(const lemango_model *model, const lemango_graphs *graphs,
                                       lemango_matrix *decisions, lemango_error *error);

/* Computes Python's predict_proba: a column per class, or per yes-or-no task. */
lemango_status lemango_model_probabilities(const lemango_model *model, const lemango_graphs *graphs,
                                           lemango_matrix *probabilities, lemango_error *error);

/* Computes any output by its name, such as a network's "embeddings". The error for
 * an unknown one lists those that the model has. */
lemango_status lemango_model_compute(const lemango_model *model, const lemango_graphs *graphs, const char *output,
                                     lemango_matrix *result, lemango_error *error);

/* Kernels and solvers by themselves. */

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

/* After `make lib`:
 *
 *   cc capi/example/example.c -Ibuild -Lbuild -llemango -Wl,-rpath,"$PWD/build" -o build/example
 *   build/example MUTAG.zip
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "lemango.h"

static lemango_error error;

static void check(lemango_status status) {
  if (status != LEMANGO_OK) {
    fprintf(stderr, "status %d: %s\n", status, error.message);
    exit(1);
  }
}

/* A path and a triangle, from arrays to a matrix, features and two classifiers. */
static void from_arrays(void) {
  const int64_t node_start[] = {0, 3, 6}, edge_start[] = {0, 2, 5};
  const int32_t from[] = {0, 1, 0, 1, 2}, to[] = {1, 2, 1, 2, 0}, classes[] = {0, 1};
  const lemango_arrays arrays = {.graphs = 2, .node_start = node_start, .edge_start = edge_start, .from = from, .to = to};
  lemango_graphs *graphs;
  check(lemango_graphs_from_arrays(&arrays, &graphs, &error));

  lemango_kernel *kernel;
  lemango_matrix matrix;
  check(lemango_kernel_fit("{\"name\": \"WeisfeilerLeman\", \"n_iter\": 1, \"normalize\": false}", graphs, &kernel, &error));
  check(lemango_kernel_matrix(kernel, NULL, &matrix, &error));
  printf("matrix: %g %g %g %g\n", matrix.data[0], matrix.data[1], matrix.data[2], matrix.data[3]);

  lemango_sparse features;
  check(lemango_kernel_features(kernel, graphs, 0, &features, &error));
  printf("features: %" PRId64 " columns, %" PRId64 " entries\n", features.columns, features.start[features.rows]);

  const double cs[] = {10};
  int32_t predicted[2];
  lemango_svm *svm;
  check(lemango_svm_fit(&matrix, classes, cs, 1, &svm, &error));
  check(lemango_svm_predict(svm, &matrix, predicted, &error));
  printf("svm: %d %d\n", predicted[0], predicted[1]);

  lemango_gnn *gnn;
  lemango_matrix probabilities;
  check(lemango_gnn_train("{\"orders\": [1, 2]}", graphs, classes, NULL, &gnn, &error));
  check(lemango_gnn_predict(gnn, graphs, &probabilities, &error));
  printf("network: %.0f %.0f\n", probabilities.data[1], probabilities.data[3]);

  lemango_kernel *refused;
  lemango_status status = lemango_kernel_fit("{\"name\": \"HigherOrderWL\", \"k\": 1}", graphs, &refused, &error);
  printf("status %d: %s\n", status, error.message);

  void *owned[] = {graphs, kernel, matrix.data, features.start, features.index, features.values, svm, gnn, probabilities.data};
  for (size_t i = 0; i < sizeof owned / sizeof *owned; i++) lemango_free(owned[i]);
}

static void from_file(const char *path) {
  lemango_graphs *graphs;
  lemango_kernel *kernel;
  lemango_matrix matrix;
  check(lemango_read_tu(path, 0, &graphs, NULL, &error));
  check(lemango_kernel_fit("HigherOrderWL", graphs, &kernel, &error));
  check(lemango_kernel_matrix(kernel, NULL, &matrix, &error));
  if (matrix.rows > 0) printf("%" PRId64 " graphs; first with last: %.9f\n", matrix.rows, matrix.data[matrix.columns - 1]);
  lemango_free(matrix.data);
  lemango_free(kernel);
  lemango_free(graphs);
}

int main(int argc, char **argv) {
  from_arrays();
  if (argc > 1) from_file(argv[1]);
  return 0;
}

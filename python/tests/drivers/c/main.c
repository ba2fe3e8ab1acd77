/* The driver of ../go/main.go in C, with two more commands that take no arguments: "labels" and "cancel". */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lemango.h"

static lemango_error error;

static void check(lemango_status status) {
  if (status != LEMANGO_OK) {
    fprintf(stderr, "status %d: %s\n", status, error.message);
    exit(1);
  }
}

static void print_matrix(const char *key, lemango_matrix m) {
  printf("\"%s\": [", key);
  for (int64_t i = 0; i < m.rows * m.columns; i++) printf("%s%.17g", i ? ", " : "", m.data[i]);
  printf("], ");
  lemango_free(m.data);
}

static void print_strings(const char *key, lemango_strings s) {
  printf("\"%s\": [", key);
  for (int64_t i = 0; i < s.count; i++) printf("%s\"%s\"", i ? ", " : "", s.items[i]);
  printf("], ");
  lemango_free(s.items);
}

static void predict(const lemango_graphs *graphs, const char *path) {
  lemango_model *model;
  lemango_matrix m;
  lemango_strings s;
  char again[4096];
  check(lemango_model_load(path, &model, &error));
  check(lemango_model_classes(model, &s, &error));
  printf("{");
  print_strings("classes", s);
  if (!lemango_model_classify(model, graphs, &s, NULL)) print_strings("names", s);
  if (!lemango_model_predict(model, graphs, &m, NULL)) print_matrix("predict", m);
  if (!lemango_model_decisions(model, graphs, &m, NULL)) print_matrix("decision_function", m);
  if (!lemango_model_probabilities(model, graphs, &m, NULL)) print_matrix("predict_proba", m);
  printf("\"count\": %d, \"version\": \"%s\"}\n", (int)lemango_graphs_count(graphs), lemango_version());
  snprintf(again, sizeof again, "%s.c", path);
  check(lemango_model_save(model, again, &error));
  lemango_free(model);
}

/* Targets that start with a letter are the names of classes. */
static void fit(const lemango_graphs *graphs, const char *path, const char *description, int n, char **given) {
  lemango_model *model;
  lemango_matrix targets = {lemango_graphs_count(graphs), n / lemango_graphs_count(graphs), malloc(n * sizeof(double))};
  int named = given[0][0] >= 'a';
  for (int i = 0; i < n; i++) targets.data[i] = atof(given[i]);
  check(lemango_model_fit(description, graphs, named ? (const char *const *)given : NULL, named ? NULL : &targets, &model, &error));
  check(lemango_model_save(model, path, &error));
}

static lemango_graphs *path_and_edge(void) {
  const int64_t node_start[] = {0, 3, 5}, edge_start[] = {0, 2, 3};
  const int32_t from[] = {0, 1, 0}, to[] = {1, 2, 1};
  const lemango_arrays arrays = {.graphs = 2, .node_start = node_start, .edge_start = edge_start, .from = from, .to = to};
  lemango_graphs *graphs;
  check(lemango_graphs_from_arrays(&arrays, &graphs, &error));
  return graphs;
}

static void labels(void) {
  const char *nodes[] = {"C", "6", "\"é", "C", "O"}, *edges[] = {"[1, \"a\"]", "2", "\"2\""}, *rings[] = {"0", "1", "1", "1", "0"};
  double temperatures[] = {280, 300.5};
  const lemango_matrix table = {2, 1, temperatures};
  lemango_graphs *g[5] = {path_and_edge()};
  check(lemango_graphs_with_labels(g[0], nodes, NULL, LEMANGO_STRINGS, &g[1], &error));
  check(lemango_graphs_with_labels(g[1], NULL, edges, LEMANGO_JSON, &g[2], &error));
  check(lemango_graphs_with_part(g[2], "ring", rings, LEMANGO_JSON, &g[3], &error));
  check(lemango_graphs_with_descriptors(g[3], &table, &g[4], &error));
  for (int i = 0; i < 4; i++) lemango_free(g[i]);
  check(lemango_graphs_save(g[4], "labelled", &error));
  printf("[%d, %d]\n", lemango_graphs_with_labels(g[4], nodes, NULL, LEMANGO_JSON, &g[0], NULL), (int)lemango_graphs_count(NULL));
}

static void *canceller(void *unused) {
  lemango_error other;
  while (!lemango_cancel(&error)) sched_yield();
  return lemango_cancel(&other) ? &error : unused;
}

static void cancel(void) {
  const char *names[] = {"a", "b"};
  lemango_graphs *graphs = path_and_edge();
  lemango_model *model;
  pthread_t thread;
  void *found_another;
  pthread_create(&thread, NULL, canceller, NULL);
  int status = lemango_model_fit("{\"name\": \"KGNNClassifier\", \"epochs\": 2000000000}", graphs, names, NULL, &model, &error);
  pthread_join(thread, &found_another);
  printf("[%d, %d]\n", status, found_another != NULL);
}

int main(int argc, char **argv) {
  lemango_graphs *graphs;
  if (argc == 2) {
    strcmp(argv[1], "labels") ? cancel() : labels();
    return 0;
  }
  check(lemango_graphs_load(argv[2], &graphs, &error));
  strcmp(argv[1], "fit") ? predict(graphs, argv[3]) : fit(graphs, argv[3], argv[4], argc - 5, argv + 5);
  return 0;
}

// translate_c MODEL SOURCE...: the three best translations of each, in Moses's format.

#include <regard/regard_c.h>
#include <stdio.h>

int main(int argc, char** argv) {
  if (argc < 2) return REGARD_BAD_INPUT;
  const char* const* sources = (const char* const*)argv + 2;
  const size_t count = (size_t)argc - 2;
  const char* options[] = {"n-best", "3", NULL};

  regard_model* model = NULL;
  regard_results* results = NULL;
  regard_status status = regard_model_load(argv[1], NULL, &model);
  if (status == REGARD_OK) status = regard_translate(model, sources, count, options, &results);
  if (status != REGARD_OK) fprintf(stderr, "%s\n", regard_last_error());

  for (size_t i = 0; i < count; ++i) {
    const regard_result* result = regard_results_at(results, i);
    const regard_hypothesis* found = regard_result_hypothesis(result, 0);
    for (size_t rank = 1; found != NULL; found = regard_result_hypothesis(result, rank++)) {
      printf("%zu ||| %s ||| F0= %f ||| %f\n", i, regard_hypothesis_text(found),
             regard_hypothesis_log_probability(found), regard_hypothesis_score(found));
    }
  }
  regard_results_free(results);
  regard_model_free(model);
  return (int)status;
}

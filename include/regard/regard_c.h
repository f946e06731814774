#pragma once

// The C interface. It wraps regard/model.h, and lets no exception out. All text is UTF-8.

// NOLINTBEGIN(modernize-use-using): this is C.

#include <stddef.h>

#include "regard/export.h"

#ifdef __cplusplus
extern "C" {
#endif

// The same as the program's exit status.
typedef enum regard_status {
  REGARD_OK = 0,
  REGARD_FAILURE = 1,
  REGARD_BAD_INPUT = 2,
} regard_status;

typedef struct regard_model regard_model;
typedef struct regard_results regard_results;
typedef struct regard_result regard_result;
typedef struct regard_hypothesis regard_hypothesis;
typedef struct regard_alignments regard_alignments;

REGARD_API const char* regard_version(void);
// Why this thread's last call failed. It is valid until this thread's next failure.
REGARD_API const char* regard_last_error(void);

// `options` is NULL, or names and values in turn with a NULL at the end:
//   const char* options[] = {"n-best", "3", "attention-weights", "true", NULL};
// After a failure, the handle that was to be made is NULL.

// These take "threads", "precision" and "device". Any number of threads may share the model.
REGARD_API regard_status regard_model_load(const char* path, const char* const* options,
                                           regard_model** model);
// The bytes are not needed afterwards.
REGARD_API regard_status regard_model_from_bytes(const void* bytes, size_t size,
                                                 const char* const* options, regard_model** model);
REGARD_API void regard_model_free(regard_model* model);

// What `regard info` lists under a flag's name, such as "source-language" or "beam-size"; or for
// "reads-tags", "reads-pictures" and "has-attention", "true" or "false"; or for a model of several
// languages, "directions" such as "en:de en:fr". NULL if it has no such entry.
// The text lives as long as the model.
REGARD_API const char* regard_model_info(const regard_model* model, const char* name);
// Those names in turn, and NULL after the last.
REGARD_API const char* regard_model_info_name(const regard_model* model, size_t index);

// A source's feature tags follow it after a tab. The options are `regard translate`'s for search.
REGARD_API regard_status regard_translate(const regard_model* model, const char* const* sources,
                                          size_t count, const char* const* options,
                                          regard_results** results);
// Each picture is a JPEG, PNG or WebP file: by its path, or as its bytes with their size. The
// decoder library has neither.
REGARD_API regard_status regard_caption(const regard_model* model, const char* const* paths,
                                        size_t count, const char* const* options,
                                        regard_results** results);
REGARD_API regard_status regard_caption_bytes(const regard_model* model, const void* const* files,
                                              const size_t* sizes, size_t count,
                                              const char* const* options, regard_results** results);
REGARD_API void regard_results_free(regard_results* results);

// Fills `scores` with `count` log-probabilities: NaN for a pair that has none.
REGARD_API regard_status regard_score(const regard_model* model, const char* const* sources,
                                      const char* const* targets, size_t count,
                                      const char* const* options, double* scores);

// `reverse` is NULL, or a model from the target to the source. The options are `regard align`'s.
// If `model` is NULL too, the links are learnt from these pairs.
REGARD_API regard_status regard_align(const regard_model* model, const regard_model* reverse,
                                      const char* const* sources, const char* const* targets,
                                      size_t count, const char* const* options,
                                      regard_alignments** alignments);
REGARD_API void regard_alignments_free(regard_alignments* alignments);

// What these return lives as long as its regard_results or regard_alignments. Given NULL, or an
// index past the end, they return NULL or NaN. So a loop may run until it meets NULL.

REGARD_API const regard_result* regard_results_at(const regard_results* results, size_t index);
// Best first.
REGARD_API const regard_hypothesis* regard_result_hypothesis(const regard_result* result,
                                                             size_t rank);
REGARD_API const char* regard_result_warning(const regard_result* result, size_t index);
// What looks wrong with the best output, as codes such as "lost".
REGARD_API const char* regard_result_check(const regard_result* result, size_t index);
// With "attention-weights": what the attention is over.
REGARD_API const char* regard_result_source_token(const regard_result* result, size_t position);
// The line that `--format jsonl` prints. It also has any "alignments".
REGARD_API const char* regard_result_json(const regard_result* result);

REGARD_API const char* regard_hypothesis_text(const regard_hypothesis* hypothesis);
REGARD_API double regard_hypothesis_score(const regard_hypothesis* hypothesis);
REGARD_API double regard_hypothesis_log_probability(const regard_hypothesis* hypothesis);
// From 0 to 1.
REGARD_API double regard_hypothesis_confidence(const regard_hypothesis* hypothesis);
// "model" or "memory".
REGARD_API const char* regard_hypothesis_origin(const regard_hypothesis* hypothesis);
REGARD_API const char* regard_hypothesis_token(const regard_hypothesis* hypothesis, size_t index);
// With "attention-weights": a token's `*count` weights, for the source tokens from `*start` on. The
// row after the last token's is EOS's. Either pointer may be NULL.
REGARD_API const double* regard_hypothesis_attention(const regard_hypothesis* hypothesis,
                                                     size_t token, size_t* start, size_t* count);

// One pair's `*count` links, each as two numbers: a word of the source, and one of the target.
REGARD_API const int* regard_alignment_links(const regard_alignments* alignments, size_t pair,
                                             size_t* count);
REGARD_API const char* regard_alignment_warning(const regard_alignments* alignments, size_t pair,
                                                size_t index);
// The line that `regard align --format jsonl` prints, which has the attention too.
REGARD_API const char* regard_alignment_json(const regard_alignments* alignments, size_t pair);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-use-using)

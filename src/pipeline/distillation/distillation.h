#pragma once

#include <string>
#include <vector>

#include "autoconfig/train_settings.h"

// Sequence-level distillation (Kim and Rush, 2016): a small network learns a teacher's outputs,
// which are more regular than people's, and then needs no beam.
namespace regard {

struct DistillationFiles {
  std::vector<std::string> teachers;  // several make an ensemble
  std::vector<std::string> plain;     // text in the source language
  std::string student;

  // These two, and the second's checkpoint, last until the student is written.
  std::string lessons() const { return student + ".taught"; }
  std::string unrounded() const { return student + ".fp32"; }
};

// A model on the validation pairs, as `translate` runs it.
struct Performance {
  double score = 0;
  double speed = 0;  // lines a second
  double bytes = 0;
};

struct Distilled {
  std::string metric;
  bool higher_is_better = true;
  size_t lines = 0;
  Performance teacher, student;
};

// `spec` has what the user said of the pairs and of the student. Throws Stopped if it is asked to.
Distilled distill(TrainSpec spec, const DistillationFiles& files, Listener& listener);

}  // namespace regard

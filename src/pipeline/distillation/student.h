#pragma once

#include <span>
#include <string>

#include "autoconfig/train_settings.h"
#include "regard/training.h"

namespace regard {

// Settles what the user has left open: a small, greedy network that reads text as the teacher does.
void shape_student(TrainSpec& spec, const ModelFile& teacher);

// Refuses now the settings that training on such pairs would refuse after the teacher's long work.
void check_student(TrainSpec spec, const TextCorpus& pairs);

// Trains it as `path`, or carries on from that file's checkpoint.
void train_student(TrainSpec spec, std::span<const TrainingPair> pairs, const TextCorpus& valid,
                   const std::string& path, Listener& listener);

}  // namespace regard

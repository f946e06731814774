#pragma once

#include <vector>

#include "regard/commands.h"

namespace regard {

// Each is defined in the file of its name: its flags, and a function from those to its output.

std::vector<OptionInfo> train_options();
void run_train(const Options& options, Listener& listener);
std::vector<OptionInfo> translate_options();
void run_translate(const Options& options, Listener& listener);
std::vector<OptionInfo> score_options();
void run_score(const Options& options, Listener& listener);
std::vector<OptionInfo> align_options();
void run_align(const Options& options, Listener& listener);
std::vector<OptionInfo> report_options();
void run_report(const Options& options, Listener& listener);
std::vector<OptionInfo> caption_options();
void run_caption(const Options& options, Listener& listener);
std::vector<OptionInfo> serve_options();
void run_serve(const Options& options, Listener& listener);
std::vector<OptionInfo> features_options();
void run_features(const Options& options, Listener& listener);
std::vector<OptionInfo> evaluate_options();
void run_evaluate(const Options& options, Listener& listener);
std::vector<OptionInfo> dictionary_options();
void run_dictionary(const Options& options, Listener& listener);
std::vector<OptionInfo> average_options();
void run_average(const Options& options, Listener& listener);
std::vector<OptionInfo> quantize_options();
void run_quantize(const Options& options, Listener& listener);
std::vector<OptionInfo> info_options();
void run_info(const Options& options, Listener& listener);

std::vector<OptionInfo> common_train_options();

}  // namespace regard

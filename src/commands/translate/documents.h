#pragma once

#include "commands/translate/diagnostics.h"
#include "formats/tmx_writer.h"

namespace regard {

// A run of `translate`, once it is ready to read.
struct TranslateJob {
  const TranslateSettings& settings;
  const TableOptions& table;
  const Session& session;
  Diagnostics& diagnostics;
  Output& output;
  Listener& listener;
  const TmxWriter* memory = nullptr;  // if the output is one
};

// Running text is streamed, and any other document is written once it is whole.
void translate_document(const TranslateJob& job);

}  // namespace regard

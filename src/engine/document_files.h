#pragma once

#include <string>

#include "engine/session.h"
#include "formats/formats.h"
#include "io/line_reader.h"

namespace regard {

// For a model's documents. The languages are the model's.
DocumentOptions document_options(const ModelFile& model, DocumentFormat format);

// Reads all of a file, or of standard input for "-". It takes its name and encoding from those.
Document read_document_file(const std::string& path, const ReadOptions& reading,
                            DocumentOptions options);

// A string of UTF-8, or for docx its bytes.
Document read_document_text(std::string_view text, DocumentOptions options);

// One answer for the whole: its segments' tokens in order, and the sum of their log-probabilities.
Translation as_one_translation(TranslatedDocument document, double length_penalty);

}  // namespace regard

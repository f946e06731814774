#pragma once

#include <string_view>

#include "formats/formats.h"
#include "formats/patchwork.h"

// A reader finds its format's passages in a file, and says how they are written back.
namespace regard {

void read_html(Patchwork& file, bool is_fragment);
// Some HTML inside Markdown. A comment or a kept element goes on past blank lines, so this returns
// where it stopped.
const char* read_html_block(Patchwork& file, std::string_view block);
void read_markdown(Patchwork& file);
void read_subtitles(Patchwork& file, DocumentFormat format);
void read_po(Patchwork& file, const DocumentOptions& options);
void read_xliff(Patchwork& file, const DocumentOptions& options);
void read_tmx(Patchwork& file, const DocumentOptions& options);
void read_json_messages(Patchwork& file);
Document read_docx(std::string_view zip, const DocumentOptions& options);

// Runs `read`, and adds the file's name and line to any refusal.
void naming_the_line(const std::string& name, const Patchwork& file,
                     const std::function<void()>& read);

// If a file that has a place for translations is meant for another language than the model's.
void check_target_language(Patchwork& file, const std::string& language,
                           const DocumentOptions& options);

}  // namespace regard

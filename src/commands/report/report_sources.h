#pragma once

#include "commands/report/report_settings.h"
#include "report/report.h"

namespace regard {

// Gives a report the sentences or pictures that `model` is to be shown, and any references.
void read_report_sources(Report& report, const ReportSettings& settings, const ModelFile& model,
                         Listener& listener);

}  // namespace regard

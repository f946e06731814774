#pragma once

namespace regard::cli {

// Makes a closed pipe and a file size limit fail the write, so that the program can tidy up.
void report_write_failures();

// Whether SIGINT or SIGTERM has arrived. Until the first call they end the program as usual, since
// a job that does not ask has nothing to save. So does a second signal.
bool stop_signalled();

// Ends the program as a closed pipe ends any filter: without a word.
[[noreturn]] void die_of_closed_pipe();

}  // namespace regard::cli

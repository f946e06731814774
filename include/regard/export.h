#pragma once

// Marks what the library exports. Everything else in it is hidden.
#define REGARD_API __attribute__((visibility("default")))

#pragma once

#include <string>

#include "regard/error.h"

namespace regard::testing {

// The message with which `call` refuses its input.
template <class Call>
std::string refusal(Call call) {
  try {
    call();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace regard::testing

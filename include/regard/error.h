#pragma once

#include <stdexcept>

#include "regard/export.h"

namespace regard {

// Any failure that Regard reports. The message names the cause and, where there is one, the way
// out.
class REGARD_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong call or bad input: something that the caller can mend.
class REGARD_API InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace regard

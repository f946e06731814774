#pragma once

#include <stdexcept>

namespace regard {

// Any failure that Regard reports. The message names the cause and, where there is one, the way
// out.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A wrong call or bad input: something that the caller can mend.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace regard

#pragma once

// All of the C++ interface. The C interface is regard/regard_c.h.

#include "regard/commands.h"
#include "regard/evaluation.h"
#include "regard/model.h"
#include "regard/training.h"
#include "regard/version.h"

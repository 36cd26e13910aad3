#include "base/program.h"

const char *fg_program = "flakeguard";

#pragma once

#include "topocoll/allocator.hpp"
#include "topocoll/communicator.hpp"

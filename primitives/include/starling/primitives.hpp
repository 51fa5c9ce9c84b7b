// Parallel primitives whose counts may stay in device memory. The manual is docs/primitives.md.
#pragma once

#include "primitives/compact/reduce_by_key.hpp"
#include "primitives/compact/select.hpp"
#include "primitives/executor/cpu_executor.hpp"
#include "primitives/executor/find_gpu.hpp"
#include "primitives/iterators/iterators.hpp"
#include "primitives/iterators/zip.hpp"
#include "primitives/memory/readback.hpp"
#include "primitives/reduce/reduce.hpp"
#include "primitives/reduce/segmented_reduce.hpp"
#include "primitives/scan/scan.hpp"
#include "primitives/sort/segmented_sort.hpp"
#include "primitives/sort/sort.hpp"

#ifdef __CUDACC__
#include "primitives/executor/cuda_executor.cuh"
#endif

// The library as a CUDA program uses it: the manual's examples, Thrust's iterators, and a stream of its own.
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>
#include <thrust/iterator/zip_iterator.h>

#include <starling/primitives.hpp>

#include "tests/support/gpu.hpp"

namespace {

using namespace starling::primitives;
using Executor = CudaExecutor;

class OnGpu : public ::testing::Test {
  void SetUp() override { SKIP_WITHOUT_GPU(); }
};

template <class T>
std::vector<T> on_host(const thrust::device_vector<T>& items) {
  std::vector<T> host(items.size());
  thrust::copy(items.begin(), items.end(), host.begin());
  return host;
}

#define EXAMPLE(number) TEST_F(OnGpu, ManualExample##number##Holds)
#include "manual_examples.inc"

TEST_F(OnGpu, ThrustsIteratorsAreInputsAndOutputs) {
  CudaExecutor executor(cudaStreamLegacy);
  const Environment env(executor);
  const thrust::device_vector<int> keys = std::vector{7, 2, 7, 5, 2};
  thrust::device_vector<int> sorted(5);
  thrust::device_vector<int> places(5);
  thrust::device_vector<int> totals(3);
  const Buffer<int> count(executor, 1);

  sort_pairs(keys.begin(), thrust::counting_iterator<int>(0), 5, sorted.data(), places.rbegin(), env);
  EXPECT_EQ(on_host(places), (std::vector{2, 0, 3, 4, 1}));
  starling::primitives::reduce_by_key(sorted.begin(), places.rbegin(), 5, thrust::make_discard_iterator(),
                                      totals.begin(), stored(count.data(), 3), thrust::plus<int>{}, env);
  EXPECT_EQ(on_host(totals), (std::vector{5, 3, 2}));
  select_flagged(thrust::make_zip_iterator(keys.begin(), thrust::counting_iterator<int>(10)), counting(0), 3,
                 thrust::make_zip_iterator(sorted.begin(), totals.begin()), stored(count.data(), 3), env);
  EXPECT_EQ(on_host(totals), (std::vector{11, 12, 2}));
  executor.finish();
}

TEST_F(OnGpu, AColdChainIsCapturedOnTheCallersStream) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  {
    CudaExecutor executor(stream);
    const Environment env(executor);
    const Buffer<int> counts(executor, 3);
    const Buffer<int> chosen(executor, 100'000);
    const auto selected = stored(counts.data() + 1, chosen.size());

    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    select_flagged(counting(0), counting(0), stored(counts.data(), chosen.size()), chosen.data(), selected,
                   env);
    starling::primitives::max(chosen.data(), selected, counts.data() + 2, env);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
    for (const int size : {100'000, 2, 777}) {
      executor.upload(counts.data(), &size, sizeof(size));
      ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
      EXPECT_EQ(counts.download(), (std::vector{size, size - 1, size - 1}));
    }
    EXPECT_EQ(cudaGraphExecDestroy(executable), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

}  // namespace

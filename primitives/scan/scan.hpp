// Inclusive and exclusive scans (prefix sums). The output may be the input.
#pragma once

#include "primitives/scan/cpu_prefix.hpp"
#include "primitives/scan/scan_kernel.hpp"

namespace starling::primitives {
namespace detail {

template <class Job, class Offset, class Env>
void scan_on_cpu(const Job& job, Count<Offset> count, const Env& env) {
  using T = typename Job::Total;
  const Temporaries<Maybe<T>> room(env.resource(), Chunks<Offset>{count.capacity()}.count());
  if (room.is_size_query()) return;
  const Offset end = count.value();
  const auto load = [&](Offset run) { return load_run<scan_run, false>(job.input, run * scan_run, end); };
  const auto finish = [&](Offset run, const Maybe<T>& before) {
    const typename Job::Items items = load(run);
    job.template store<false>(items, run * scan_run, end, before);
    return job.total(items);
  };
  scan_units<scan_run>(
      Chunks<Offset>{end}, std::get<0>(room.arrays()), job.start(), job.combine,
      [&](Offset run) { return job.total(load(run)); }, finish, env.executor());
}

template <class T, class Input, class Offset, class Output, class Initial, class Operator, class Env>
void scan(Input input, Count<Offset> count, Output output, Initial initial, Operator combine,
          const Env& env) {
  auto operation = operator_for<Env::determinism, T>(combine);
  using Job = ScanJob<T, Input, Output, Initial, decltype(operation)>;
  const Job job{input, output, initial, operation};
  if constexpr (Env::cooperative) {
    launch_in_one_pass<ScanKernel<typename Env::Tuning, Job, Offset>>(job, count, env);
  } else {
    scan_on_cpu(job, count, env);
  }
}

}  // namespace detail

/// output[i] combines input[0] to input[i], in the input's type.
template <class Input, class Size, class Output, class Operator, class Env>
void inclusive_scan(Input input, Size count, Output output, Operator combine, const Env& env) {
  detail::scan<detail::ValueOf<Input>>(input, detail::count_in(count, env), output, detail::Inclusive{},
                                       combine, env);
}

/// output[i] combines `initial` and input[0] to input[i - 1], in the type of `initial`.
template <class Input, class Size, class Output, class Initial, class Operator, class Env>
void exclusive_scan(Input input, Size count, Output output, Initial initial, Operator combine,
                    const Env& env) {
  detail::scan<typename detail::Unstored<Initial>::type>(input, detail::count_in(count, env), output, initial,
                                                         combine, env);
}

}  // namespace starling::primitives

#pragma once

#include <cstddef>

/// These are all the thresholds by which the dependency graph infers a wait that was not recorded.
///
/// A figure that is called measured comes from ten public PyTorch traces, on T4, V100, A100, H100, H800, B200 and
/// MI300. The other values are judgements, and each says what it weighs.
namespace opscope::inference {

/// Work that starts this soon after its launch has returned waited for nothing else. On an idle stream the measured
/// median was 1 to 7 us in each trace, and the 95th percentile under 5 us where the stream waits for no other.
inline constexpr double kLongestLaunchDelayMicros = 30;
/// Work that starts this soon after the work before it on its stream waited for nothing else. For kernels that were
/// already queued, the measured 95th percentile was at most 5 us.
inline constexpr double kLongestQueuedGapMicros = 5;
/// A kernel that is already queued starts this long after the one before it. The measured median was 0 to 3 us.
inline constexpr double kUsualQueuedGapMicros = 2;
/// Work that waits for an event starts within this time of it. For NCCL's kernels that were held back, the measured
/// median was 1 to 7 us after another kernel's end.
inline constexpr double kLongestEventDelayMicros = 50;
/// A kernel that waits for free multiprocessors starts when the kernel that fills them runs its last blocks, which is
/// taken to be in the last 1/n of that one. Of 15 such starts in an H800's step, 14 were measured in the last fifth.
inline constexpr int kTailFraction = 4;
/// The host's clock and an accelerator's differ by up to this much. The measured median from a kernel's end to the
/// return of a synchronize was 4 to 9 us, which bounds the error in one direction.
inline constexpr double kClockSlackMicros = 10;

/// A wait is believed if the waiter goes on within 1/n of its length from the event. A pause that ends by chance passes
/// about once in n times. A thread that another one wakes may have to wait for a core, so it gets more room.
inline constexpr int kWakeFractionForAccelerator = 10;
inline constexpr int kWakeFractionForThread = 4;
/// The operating system takes about this long to wake a thread, so a shorter pause is not a wait.
inline constexpr double kShortestWaitMicros = 20;
/// Dispatching an op, or one turn of a polling loop, takes a few microseconds. A thread that shows nothing for this
/// long computes or waits, and a delay this long before a piece has a cause that was not recorded.
inline constexpr double kLongPauseMicros = 100;
/// JAX dispatches a compiled function in well under this time. A call that lasts longer, and ends just as work on the
/// accelerator does, waited for room in the queue.
inline constexpr double kLongestDispatchMicros = 1000;
/// A thread that asks this many times in a row whether work is done is polling. A library that only checks asks once.
inline constexpr int kFewestPolls = 3;

/// CUDA's queue holds about a thousand launches, and a launch that finds it full waits for a kernel to end. Some
/// launches take several places, so half of that number counts as full.
inline constexpr std::ptrdiff_t kFewestInFullQueue = 500;
/// A launch in a full queue takes as long as a kernel, and so more than this many times as long as a usual launch.
inline constexpr int kSlowLaunchFactor = 2;

/// A wait is linked to at most this many streams or candidates, which keeps the graph linear in the recording.
inline constexpr std::size_t kMostSources = 64;

} // namespace opscope::inference

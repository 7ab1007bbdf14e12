#pragma once

#include "profile/ids.h"
#include "profile/reserved_ranges.h"
#include "profile/work_kind.h"

#include <array>
#include <optional>
#include <tuple>

/// The side tables hold what a producer recorded about slices beyond their times. Each distinct value is kept once,
/// since a million kernels have only a few hundred launch configurations. `key()` returns all that makes a value
/// distinct.
namespace opscope {

/// One tensor or scalar that an op was called with.
struct Operand {
    /// The operand's position among the op's arguments. The tensors of a list share a position.
    std::uint32_t position = 0;
    /// The tensor's shape. It is none for a scalar, and for a tensor that was not given.
    ShapeId shape;
    /// The type as the producer spells it, such as `c10::BFloat16`.
    StringId type;
    /// The value of a scalar as text, such as `True` or `[2, 2]`. It is none if it was not recorded.
    StringId value;
    /// Bit `i` is set if axis `i` has a stride of 0, so that all of its entries are one and the same in memory.
    std::uint32_t repeatedAxes = 0;
    /// Whether the tensor has no strides, as a sparse one. Its shape then does not say how much it holds.
    bool isSparse = false;
};

/// The inputs of one execution of an op.
struct Signature {
    /// The shapes as reports show them, such as `2x3, 3x4, -`.
    StringId shapesText;
    std::vector<Operand> operands;
    /// The first result, which only ONNX Runtime records.
    Operand result;
};

/// Says how a kernel was spread over the GPU.
struct LaunchConfig {
    using Dimensions = std::array<std::int64_t, 3>;

    Dimensions grid{};
    Dimensions block{};
    /// AMD's profiler records neither the registers nor the shared memory, and then both are none.
    std::optional<std::int64_t> registersPerThread;
    /// The static and dynamic shared memory of one thread block.
    std::optional<std::int64_t> sharedMemoryBytes;

    auto key() const { return std::tuple(grid, block, registersPerThread, sharedMemoryBytes); }
};

struct Copy {
    /// Exports store these values, so they must not change.
    enum class Direction : std::uint8_t { Unknown, HostToDevice, DeviceToHost, DeviceToDevice, HostToHost, Fill };

    Direction direction = Direction::Unknown;
    /// Whether the host's memory is not pinned, so that the driver has to stage the copy and the call blocks.
    bool isPageable = false;
    std::optional<std::int64_t> bytes;
    /// Whether a copy from device to device goes from one accelerator to another.
    bool isToPeer = false;

    /// Says whether the bytes cross a link, so that the link limits the copy and the device's memory does not.
    bool crossesLink() const
    {
        return isToPeer || (direction != Direction::DeviceToDevice && direction != Direction::Fill);
    }
    /// Says whether the copy only reads a few values back to the host, as `item()` does.
    bool isSmallRead() const
    {
        constexpr std::int64_t kMostBytes = 1024;
        return direction == Direction::DeviceToHost && bytes && *bytes <= kMostBytes;
    }
    auto key() const { return std::tuple(direction, isPageable, bytes, isToPeer); }
};

struct Collective {
    /// The collective's name as the producer spells it, such as `allreduce` or `_allgather_base`.
    StringId name;
    /// The name of the process group.
    StringId group;
    StringId elementType;
    /// The group's ranks, as text.
    StringId members;
    /// The collective's number among those of its group. It is none if it was not recorded.
    std::optional<std::int64_t> sequence;
    /// The group's size and the two counts of elements are each 0 if they were not recorded.
    std::int64_t groupSize = 0;
    std::int64_t inputElements = 0;
    std::int64_t outputElements = 0;
    /// The rank of the job that a send goes to, and the one that a receive comes from. Other collectives have neither.
    std::optional<std::int64_t> destination;
    std::optional<std::int64_t> source;

    auto key() const
    {
        return std::tuple(name, group, elementType, members, sequence, groupSize, inputElements, outputElements,
                          destination, source);
    }
};

/// What a compiler counted for one execution. A figure is 0 if it is not stated.
struct StatedCost {
    std::int64_t flops = 0;
    std::int64_t bytes = 0;
    /// The part of `bytes` that is in the device's main memory and not on its chip. It is none if that is not stated.
    std::optional<std::int64_t> mainMemoryBytes;
    /// Whether the work runs in the background, so that the slice is only the wait for its end.
    bool isAsynchronous = false;

    auto key() const { return std::tuple(flops, bytes, mainMemoryBytes, isAsynchronous); }
};

/// The execution of an op, in the capture of a graph, that a replayed kernel does work for. It is the outermost op that
/// has a formula, and its type is none if there is no such op.
struct CapturedCall {
    StringId type;
    SignatureId signature;
    StatedCostId statedCost;
    /// The kernels of one replay that have the same number belong to the same execution.
    std::uint32_t number = 0;

    auto key() const { return std::tuple(type, signature, statedCost, number); }
};

/// One slice's rows in the side tables. Any of them may be none. A kernel has the signature of the op that launched it.
struct SliceDetails {
    SignatureId signature;
    LaunchConfigId launchConfig;
    CopyId copy;
    CollectiveId collective;
    StatedCostId statedCost;
    /// A replayed kernel has this if its capture is known. On a launch it only says that the launch was captured into a
    /// graph, and ran nothing.
    CapturedCallId captured;
    /// The kernel's name. It is set only where the slice is not called by that name, as in TensorFlow 1 or for a
    /// captured launch.
    StringId kernelName;
    /// The kind of an accelerator's work. It is none unless the producer states it outright. A slice that has one and
    /// is not summed as an accelerator's is work of an unknown kind.
    std::optional<WorkKind> statedWork;

    auto key() const
    {
        return std::tuple(signature, launchConfig, copy, collective, statedCost, captured, kernelName, statedWork);
    }
};

/// A block of memory from its birth to its death. TensorFlow 1 records no addresses, so its releases cannot be paired
/// with their blocks; each is a block of negative size that never dies.
struct Allocation {
    static constexpr Ticks kNever = std::numeric_limits<Ticks>::max();

    Ticks birth = 0;
    Ticks death = kNever;
    std::int64_t bytes = 0;
    /// The address's 64 bits, so one above 2^63 is negative here.
    std::optional<std::int64_t> address;
    /// The op that took the block, and that op's Python stack. Both are none for memory that was taken outside any op.
    OpId op;
    StackId stack;
    /// The positions of the counter's samples that the block's birth and death made. They put the events of one instant
    /// in order, and mean nothing in a counter that restarts each step.
    std::uint32_t birthSample = 0;
    std::uint32_t deathSample = kNoIndex;
    /// Whether the block is held from before the recording until after it.
    bool persistent = false;
};

/// A request that an allocator could not meet. A figure is none if it was not recorded.
struct OutOfMemory {
    /// The position of the counter's latest sample when the request failed.
    std::uint32_t sample = 0;
    std::int64_t requestedBytes = 0;
    /// The bytes that the driver still had free.
    std::optional<std::int64_t> deviceFreeBytes;
    /// The bytes that the allocator had reserved and not handed out.
    std::optional<std::int64_t> reservedFreeBytes;
    std::optional<std::int64_t> largestFreeBlockBytes;
    OpId op;
    /// These parts of `reservedFreeBytes` could not serve the request. The first lies in private pools, such as those
    /// of CUDA graphs, and the second was freed and still waits for another stream.
    std::int64_t privateFreeBytes = 0;
    std::int64_t pendingBytes = 0;
};

/// What a memory snapshot shows about its allocator, and a trace does not.
struct AllocatorFacts {
    bool isExpandable = false;
    /// The most that was ever in use, waiting for another stream or kept by a private pool, all at once.
    std::int64_t mostUnavailableBytes = 0;

    struct Change {
        Ticks time = 0;
        ReservedRange range;
        bool isRelease = false;
    };
    /// Lists what the allocator took from the driver and gave back, in order. What it had at the start comes first.
    std::vector<Change> changes;
    /// These blocks were there before the history and have no stack, so the counter has no allocations for them.
    std::vector<Allocation> earlierBlocks;
};

} // namespace opscope

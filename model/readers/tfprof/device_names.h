#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// What a TensorFlow 1 device name says about the records under it.
struct DeviceName {
    enum class Class { Host, AllStreams, NumberedStream, Other };

    explicit DeviceName(std::string_view written);

    /// In lower case.
    std::string text;
    Class kind = Class::Other;
    /// Such as `/job:worker/replica:0/task:1`; empty if the name has no task.
    std::string task;
    /// Such as `gpu:0`; empty for a CPU.
    std::string accelerator;

    /// Whether both may mean one GPU: a name without a task or an index matches any.
    bool sharesGpuWith(const DeviceName& other) const;
    /// A numbered stream repeats the `stream:all` of its GPU, if one is among `devices`.
    bool isRepeatedIn(const std::vector<DeviceName>& devices) const;
};

} // namespace opscope

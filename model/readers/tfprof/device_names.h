#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opscope {

/// Holds what a TensorFlow 1 device name says about the records under it.
struct DeviceName {
    enum class Class { Host, AllStreams, NumberedStream, Other };

    explicit DeviceName(std::string_view written);

    /// The text is the whole name in lower case.
    std::string text;
    Class kind = Class::Other;
    /// The task is TensorFlow's, such as `/job:worker/replica:0/task:1`. It is empty if the name has no task.
    std::string task;
    /// The accelerator has a form such as `gpu:0`. It is empty for a CPU.
    std::string accelerator;

    /// Says whether both names may mean the same GPU. A name without a task or an index matches any.
    bool sharesGpuWith(const DeviceName& other) const;
    /// Says whether this is a numbered stream whose GPU has a `stream:all` among `devices`, which repeats its records.
    bool isRepeatedIn(const std::vector<DeviceName>& devices) const;
};

} // namespace opscope

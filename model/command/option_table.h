#pragma once

#include "query/view.h"

#include <functional>
#include <span>

/// Turns options into text and back. The command line, the prompt, the filter bar and saved filters all go through this
/// one table.
namespace opscope {

struct OptionSpec {
    std::string_view name;
    /// The form of the value, such as `TIME` or `self|total`. It is empty for a switch.
    std::string_view value;
    std::string_view help;
    /// Sets the option from text. For a bad value it throws `UsageError` with the reason alone, and leaves the options
    /// as they were.
    std::function<void(Options&, std::string_view)> set;
    /// Returns the option as text that `set` would turn back into the same value.
    std::function<std::string(const Options&)> get;

    bool isSwitch() const { return value.empty(); }
};

std::span<const OptionSpec> optionTable();
/// Returns the option with this name, or null if there is none.
const OptionSpec* findOption(std::string_view name);

/// Returns the words `-name` and `value` for each option that differs from the defaults of `view`.
std::vector<std::string> wordsOf(const Options& options, const View* view = nullptr);

/// `selectKeys` and `orderKeys` return the words that `-select` and `-order_by` take.
std::vector<std::string_view> selectKeys();
std::vector<std::string_view> orderKeys();
std::optional<bool> parseSwitch(std::string_view word);

} // namespace opscope

#pragma once

#include "query/view.h"

#include <functional>
#include <span>

/// Options as text. The command line, the prompt, the filter bar and saved filters all go through this one table.
namespace opscope {

struct OptionSpec {
    std::string_view name;
    /// What the value looks like, such as `TIME` or `self|total`; empty for a switch.
    std::string_view value;
    std::string_view help;
    /// Throws `UsageError` with the reason alone, leaving the options as they were.
    std::function<void(Options&, std::string_view)> set;
    /// What `set` would turn back into the same value.
    std::function<std::string(const Options&)> get;

    bool isSwitch() const { return value.empty(); }
};

std::span<const OptionSpec> optionTable();
/// Null if there is none.
const OptionSpec* findOption(std::string_view name);

/// `-name value` for each option that differs from the defaults of `view`.
std::vector<std::string> wordsOf(const Options& options, const View* view = nullptr);

/// The words that `-select` and `-order_by` take.
std::vector<std::string_view> selectKeys();
std::vector<std::string_view> orderKeys();
std::optional<bool> parseSwitch(std::string_view word);

} // namespace opscope

#pragma once

#include "query/question.h"

/// Finds what differs between the two sides of a comparison besides their times, and so may explain a change.
namespace opscope {

struct Difference {
    /// The difference's name for scripts, which must stay stable.
    std::string_view key;
    std::string title;
    std::string before;
    std::string now;

    std::string describe() const;
};

/// Returns the differences in the accelerator's model, the number of ranks, the shapes of inputs and the profiler's
/// options. There are none unless the question has a baseline.
std::vector<Difference> differencesOf(const Question& question);

/// Returns a sentence for each difference, and for each reason why the totals of the two sides cannot be compared.
std::vector<std::string> warningsOf(const Question& question);

inline constexpr std::string_view kBaselineNotePrefix = "baseline: ";

/// Returns the warnings, and then the notes of the recording and of the baseline.
std::vector<std::string> notesOf(const Question& question);

} // namespace opscope

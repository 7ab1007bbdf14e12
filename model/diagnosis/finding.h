#pragma once

#include "diagnosis/link.h"
#include "schedule/dependency_graph.h"

#include <map>
#include <memory>
#include <set>

namespace opscope {

struct Scenario;

/// A finding about time is reported only if it saves at least this share of the step.
inline constexpr double kLeastSaving = 0.03;
/// Every healthy program has some costs, such as communication. Such a cost is a problem only if it takes at least this
/// share of the step.
inline constexpr double kNotableShare = 0.10;

/// Names where in the code a cause lies. Each function is given as `file:line:function`.
struct CodePlace {
    /// The user's own function, or a library's if the stack has none of the user's. It is empty without stacks.
    std::string frame;
    /// The library's function that `frame` calls and that holds the cause. It is empty if there is none.
    std::string libraryFrame;
    /// The text of the line that `frame` names. It is empty if that was not recorded. The plan fills it in.
    std::string source;
};

/// Holds the least and the most that a change is expected to save, in microseconds per step.
struct SavingRange {
    double leastMicros = 0;
    double mostMicros = 0;
};

/// Holds what a rule tells the plan about its finding. It refers to the inspection, and is cleared once the plan is
/// made.
struct Remedy {
    /// The run with the cause put right. The saving is that of its replay. If it is null, the rule states the saving.
    std::shared_ptr<const Scenario> scenario;
    /// Tests for the host's work that the finding accounts for, which later rules must not claim again. It may be
    /// empty.
    PieceTest explains;
    /// Lists the kernels that the finding would change, which later rules must not claim again.
    std::vector<SliceId> claimedKernels;
    /// Says whether other causes can bring this one about. It then counts only for what is left once they are gone.
    bool mayBeSymptom = false;
    double leastShareOfStep = kLeastSaving;
    /// Says whether the saving rests on a guess at how fast new kernels would be, and so is given as a range too.
    bool guessesKernels = false;
};

struct Finding {
    /// The kind is a stable name for scripts, such as `cpu_op` or `tiny_kernels`.
    std::string kind;
    std::string title;
    std::string evidence;
    std::string advice;
    CodePlace place;
    /// This change alone saves this many microseconds in each step.
    double microsAtStake = 0;
    std::optional<SavingRange> range;
    /// The step that remains once this finding and all before it are put right. It is none for a finding about memory.
    std::optional<double> stepAfterMicros;
    /// A finding about memory saves no time, and is about this many bytes. It is none for a finding about time.
    std::optional<double> bytesAtStake;
    /// Says whether the problem made the program fail. Such a finding comes before any that only saves time.
    bool isFatal = false;
    Link link;
    Remedy remedy;
};

/// Names a kind of finding that could not be looked for, and what the recording would need for that.
struct Unchecked {
    std::string_view kind;
    std::string_view needs;
};

/// Describes a kernel that owns much of the step and is far below its roof, for no reason that a trace shows.
struct KernelToStudy {
    std::string name;
    double wallMicros = 0;
    double rooflineShare = 0;
    /// A command line for a kernel profiler, in which the user's own command is still to be put.
    std::string command;
    Link link;
};

struct Plan {
    /// The findings are in the order in which to put them right. Those about memory come last, unless memory ran out.
    std::vector<Finding> findings;
    /// A sentence on the time in which the accelerators idle for no cause that a rule knows. It may be empty.
    std::string unexplained;
    std::vector<Unchecked> unchecked;
    /// Holds the kinds of cause that are there, but get no finding since another finding accounts for them.
    std::set<std::string> kindsWithinOthers;
    std::optional<KernelToStudy> kernelToStudy;
    /// In the plan of either side of a comparison, the time per step of the kernels of each name.
    std::map<std::string_view, double> microsOfKernels;
    /// In a baseline's plan, the kinds of finding whose kernels take about as long in the later run.
    std::set<std::string> kindsWithSameKernels;
    /// In a baseline's plan, the predicted saving of all findings about time that the later run no longer has. It is
    /// none if there is no such finding.
    std::optional<double> microsSavedByGone;
};

} // namespace opscope

#pragma once

#include "base/key_figure.h"
#include "query/question.h"
#include "selection/details.h"
#include "selection/selection.h"
#include "timeline/counter_plot.h"

namespace opscope {

/// Holds all that has been worked out about a selection.
struct SelectionFacts {
    IndexPtr index;
    Selection selection;
    /// The heading is the selection in a few words, and the place says where it is or what it is part of.
    std::string heading;
    std::string place;
    std::vector<KeyFigure> keyFigures;
    /// For a row of the code view, these are the lengths of its calls in the period, if calls were recorded.
    Lengths calls;
    /// Holds the details of the selection's ops. It is none if the selection has no ops, or if it stands for certain
    /// slices and the period holds none of them.
    std::optional<OpDetails> ops;
    /// A selection stays when the step or the time range changes. If the period then holds none of its slices, this
    /// field has the period's description. Otherwise it is empty.
    std::string emptyPeriod;
    std::vector<std::pair<std::string, std::string>> arguments;
    /// For a slice of the host, these fields hold the time and the number of the kernels and copies that were launched
    /// from inside it.
    double launchedMicros = 0;
    std::int64_t launchedCount = 0;
    /// For a point on a counter, these fields hold its value, the ops that hold the most memory there, and the bytes
    /// that those ops leave unexplained.
    std::optional<Sample> sample;
    std::vector<LiveBlock> liveBlocks;
    double otherBytes = 0;

    /// Returns the lengths of the calls if there are any, and otherwise those of the ops' slices.
    const Lengths& lengths() const { return calls.count > 0 || !ops ? calls : ops->lengths; }
};

/// Works out the facts about `selection`. If that is of a row, `question` must be the one that gave the row. On a large
/// recording this is too slow for the GUI thread. Throws `Cancelled`.
SelectionFacts gatherFacts(const Question& question, const Selection& selection, const Progress& progress);

} // namespace opscope

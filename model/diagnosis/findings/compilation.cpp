#include "diagnosis/findings/culprits.h"
#include "diagnosis/findings/spans.h"
#include "steps/start_up.h"

#include <fmt/format.h>

namespace opscope {

/// Finds compiling that goes on after the start-up.
std::vector<Finding> findCompilation(const Inspection& inspection)
{
    const Profile& profile = inspection.profile;
    const std::vector<SliceId> compilations = compilationsOf(profile);
    if (compilations.empty())
        return {};
    const PieceTest isCompiling = Spans(inspection, compilations).test();
    Remedy remedy = inspection.removing(isCompiling);
    if (!remedy.scenario)
        return {};
    remedy.explains = isCompiling;

    // A compiler traces the user's functions, but what must change is the call that sets it off.
    std::vector<PieceId> firstPieces;
    inspection.forEachPiece([&](PieceId piece, double) {
        if (isCompiling(piece) && (piece.index == 0 || !isCompiling(PieceId(piece.index - 1))))
            firstPieces.push_back(piece);
    });
    const double count = countPerStep(inspection, compilations);
    const auto stepCount = static_cast<double>(inspection.coverage.front().stepCount());
    const bool isInEveryStep = stepCount > 1 && count >= 1;
    return {{
        .kind = "compilation",
        .title = isInEveryStep ? "Every step compiles" : "Code is compiled again after the start-up",
        .evidence = fmt::format("Tracing and compiling, {} in all, own {}.",
                                units::counted(std::max<std::int64_t>(std::llround(count * stepCount), 1), "time"),
                                inspection.describeWallTime(inspection.wallMicrosOf(isCompiling))),
        .advice = inspection.program.usesJax
                      ? "Call jax.jit once, outside the loop, and keep shapes and static arguments fixed. "
                        "JAX_EXPLAIN_CACHE_MISSES=1 says what changed."
                      : "Keep shapes fixed, or compile with dynamic=True, and pass numbers that change as tensors. "
                        "TORCH_LOGS=recompiles says what changed.",
        .place = callerOfMost(inspection, firstPieces),
        .link = linkToOrder(profile.frames.empty() ? kOpView : kCodeView, kWallKey),
        .remedy = remedy,
    }};
}

} // namespace opscope

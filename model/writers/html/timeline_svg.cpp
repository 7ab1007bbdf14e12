#include "writers/html/timeline_svg.h"

#include "base/unicode.h"
#include "timeline/lane_titles.h"
#include "timeline/ruler.h"
#include "timeline/slice_labels.h"
#include "writers/html/markup.h"

#include <fmt/format.h>

namespace opscope::html {
namespace {

constexpr double kPictureWidthPx = 1200;
constexpr double kGutterPx = 150;
constexpr double kPlotPx = kPictureWidthPx - kGutterPx;
constexpr double kRowPx = 18;
/// A writer cannot measure text, so it allows this much for each character.
constexpr double kCharacterPx = 6.5;

class TimelinePicture {
public:
    explicit TimelinePicture(const Timeline& timeline)
        : m_timeline(timeline), m_profile(timeline.profile()),
          m_scale(TimeScale::showing(timeline.home.start, timeline.home.end, kPlotPx))
    {
    }

    std::string draw()
    {
        constexpr double kMostHeightPx = 22 * kRowPx;
        for (const Track& track : m_timeline.tracks) {
            if (m_profile.devices[track.device].rank == firstRank() && m_topPx < kMostHeightPx)
                drawTrack(track);
        }
        if (m_hues.empty() && m_shapes.empty())
            return {};
        std::vector<Part> kinds;
        kinds.reserve(m_hues.size());
        for (const Hue hue : m_hues)
            kinds.push_back({0, classOf(hue), std::string(entryOf(hue).name)});
        return fmt::format(
            "<h2>{0}</h2>\n<div class=\"scrolls\"><svg class=\"timeline\" role=\"img\" aria-label=\"{0}\" "
            "viewBox=\"0 0 {1} {2}\">\n{3}{4}</svg></div>\n{5}",
            escaped(title()), kPictureWidthPx, m_topPx, ruler(), m_shapes, legend(kinds));
    }

private:
    RankId firstRank() const { return m_profile.devices[m_timeline.tracks.front().device].rank; }

    std::string title() const
    {
        const StepId step = m_timeline.step ? m_timeline.step : m_timeline.homeStep;
        const std::string rank =
            m_profile.ranks.size() > 1 ? fmt::format(" on {}", m_profile.rankName(firstRank())) : "";
        return (step ? fmt::format("Timeline of step {}", m_profile.steps[step].number) : "Timeline") + rank;
    }

    static std::string label(double xPx, double topPx, std::string_view style, std::string_view words)
    {
        constexpr double kBaselinePx = 12.5;
        return fmt::format(R"(<text class="{}" x="{:.1f}" y="{}">{}</text>)", style, xPx, topPx + kBaselinePx,
                           escaped(words));
    }

    std::string ruler() const
    {
        constexpr double kSpacingPx = 90;
        const Ruler ticks = rulerFor(m_scale, kPlotPx, kSpacingPx, m_profile.ticksPerMicro);
        std::string markup = label(0, 0, "muted", ticks.offset);
        for (const RulerTick& tick : ticks.ticks) {
            if (tick.xPx >= 0)
                markup += fmt::format(R"(<line x1="{0:.1f}" x2="{0:.1f}" y2="{1}"/>)", kGutterPx + tick.xPx, kRowPx) +
                          label(kGutterPx + tick.xPx + 3, 0, "muted", tick.label);
        }
        return markup;
    }

    /// Returns the left edge and the width of the interval, as far as it lies in the plot.
    std::pair<double, double> spanOf(Ticks start, Ticks end) const
    {
        const double leftPx = std::clamp(m_scale.xOf(start), 0.0, kPlotPx);
        return {kGutterPx + leftPx, std::clamp(m_scale.xOf(end), 0.0, kPlotPx) - leftPx};
    }

    void addBox(std::string_view style, double leftPx, double widthPx)
    {
        m_shapes += fmt::format(R"(<rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)", style, leftPx,
                                m_topPx, widthPx, kRowPx - 2);
    }

    void drawGaps(const Track& track)
    {
        for (const ExplainedGap& gap : track.gaps) {
            const auto [leftPx, widthPx] = spanOf(gap.time.start, gap.time.end);
            for (const std::string& words :
                 widthPx > 2 * kRowPx ? labelsOf(m_profile, gap) : std::vector<std::string>()) {
                if (static_cast<double>(words.size() + 2) * kCharacterPx > widthPx)
                    continue;
                addBox("gap", leftPx + 1, widthPx - 2);
                m_shapes += label(leftPx + kCharacterPx, m_topPx, "", words);
                break;
            }
        }
    }

    void drawRow(const std::vector<Block>& blocks)
    {
        constexpr double kLeastCharacters = 6;
        double drawnToPx = 0;
        for (const Block& block : blocks) {
            const auto [leftPx, widthPx] = spanOf(block.start, block.end);
            if (leftPx + widthPx <= drawnToPx)
                continue;
            drawnToPx = leftPx + std::max(widthPx, 1.0);
            const Hue hue = m_timeline.hueOf(block.slice);
            const bool isKernel = m_profile.slices.kind[block.slice] == SliceKind::Accelerator;
            const bool isStrong = isKernel || m_timeline.idleGaps->isCulprit(block.slice);
            if (isKernel)
                m_hues.insert(hue);
            addBox(classOf(hue) + (isStrong ? "" : " quiet"), leftPx, widthPx > 3 ? widthPx - 1 : drawnToPx - leftPx);
            if (const double fitting = widthPx / kCharacterPx - 1; fitting >= kLeastCharacters)
                m_shapes +=
                    label(leftPx + 3, m_topPx, isStrong ? classOf(hue) : "",
                          unicode::shortened(shortLabelOf(m_profile, block.slice), static_cast<std::size_t>(fitting)));
        }
        m_shapes += '\n';
        m_topPx += kRowPx;
    }

    void drawTrack(const Track& track)
    {
        constexpr std::size_t kMostRows = 7;
        constexpr std::size_t kMostLabelCharacters = 23;
        const double topPx = m_topPx;
        for (const SliceRowId row : track.rows) {
            std::vector<Block> blocks;
            m_timeline.rows[row].collect(m_profile.slices, m_scale, kPlotPx, blocks);
            if (row.index == track.rows.first && !blocks.empty())
                drawGaps(track);
            if (!blocks.empty() && row.index - track.rows.first < kMostRows)
                drawRow(blocks);
        }
        if (m_topPx == topPx)
            return;
        const std::string name = deviceLabelOf(m_profile, track.device) + " " + track.title;
        m_shapes += label(0, topPx, "", unicode::shortened(name, kMostLabelCharacters));
        m_topPx += kRowPx / 3;
    }

    const Timeline& m_timeline;
    const Profile& m_profile;
    TimeScale m_scale;
    std::string m_shapes;
    std::set<Hue> m_hues;
    double m_topPx = kRowPx + 4;
};

} // namespace

std::string pictureOf(const Timeline& timeline)
{
    return timeline.sliceCount == 0 ? "" : TimelinePicture(timeline).draw();
}

} // namespace opscope::html

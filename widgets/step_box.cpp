#include "widgets/step_box.h"

#include "steps/period.h"
#include "steps/step_times.h"
#include "widgets/qt_text.h"

#include <QAbstractListModel>
#include <QListView>

namespace opscope {

/// Lists the mean if there are steps, the sum, each step, and then an entry for any work outside the steps.
class StepBox::Entries : public QAbstractListModel {
public:
    using QAbstractListModel::QAbstractListModel;

    void setProfile(const Profile& profile)
    {
        beginResetModel();
        m_steps = profile.steps;
        m_offersStepless = !m_steps.empty() && profile.mean == Mean::PerStep;
        m_steadyCount = static_cast<std::size_t>(std::ranges::count_if(m_steps, &Step::isSteady));
        m_offersSteady = offersSteadyStep(profile);
        endResetModel();
    }

    int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : steplessRow() + (m_offersStepless ? 1 : 0);
    }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::UserRole))
            return {};
        const Entry entry = entryAt(index.row());
        return role == Qt::DisplayRole ? entry.title : entry.spelling;
    }

    /// Returns the row with this spelling, or that of the mean if none has it.
    int rowOf(const QString& spelling) const
    {
        if (spelling == "all")
            return sumRow();
        if (spelling == "steady")
            return 0;
        if (spelling == "none")
            return m_offersStepless ? steplessRow() : 0;
        const auto step = std::ranges::lower_bound(m_steps, spelling.toLongLong(), {}, &Step::number);
        const bool isListed = spelling != "-1" && step != m_steps.end() && step->number == spelling.toLongLong();
        return isListed ? sumRow() + 1 + static_cast<int>(step - m_steps.begin()) : meanRow();
    }

    /// Returns the number of characters in the longest title. The steps are sorted, so none has a longer number than
    /// the last.
    int longestTitleLength() const
    {
        const auto kindLength =
            std::ranges::any_of(m_steps, [](const Step& step) { return step.kind != StepKind::Plain; })
                ? std::ssize(nameOf(StepKind::Prefill)) + 2
                : 0;
        const auto stepLength = m_steps.empty() ? 0 : tr("Step %1").arg(m_steps.back().number).size() + kindLength;
        return static_cast<int>(std::max<qsizetype>(
            {entryAt(0).title.size(), entryAt(meanRow()).title.size(), entryAt(sumRow()).title.size(), stepLength}));
    }

private:
    struct Entry {
        QString title;
        QString spelling;
    };

    int meanRow() const { return m_offersSteady ? 1 : 0; }
    int sumRow() const { return meanRow() + (m_steps.empty() ? 0 : 1); }
    int steplessRow() const { return sumRow() + 1 + static_cast<int>(m_steps.size()); }

    QString steadyTitle() const
    {
        if (m_steadyCount == m_steps.size())
            return tr("Steady step");
        return tr("Steady step (%1 of %2)").arg(m_steadyCount).arg(m_steps.size());
    }

    Entry entryAt(int row) const
    {
        if (row < meanRow())
            return {m_steps.empty() ? tr("Without start-up") : steadyTitle(), "steady"};
        if (row < sumRow())
            return {tr("Mean of %1").arg(countedText(std::ssize(m_steps), "step")), "-1"};
        if (row == sumRow())
            return {m_steps.empty() ? tr("No steps") : tr("Sum of all steps"), "all"};
        if (row == steplessRow())
            return {tr("(no step)"), "none"};
        const Step& step = m_steps[static_cast<std::size_t>(row - sumRow() - 1)];
        const QString kind = step.kind == StepKind::Plain ? QString() : ", " + toQt(nameOf(step.kind));
        return {tr("Step %1").arg(step.number) + kind, QString::number(step.number)};
    }

    std::vector<Step> m_steps;
    std::size_t m_steadyCount = 0;
    bool m_offersStepless = false;
    bool m_offersSteady = false;
};

StepBox::StepBox(QWidget* parent) : QComboBox(parent), m_entries(new Entries(this))
{
    // By default the box and its list would each measure every entry.
    setSizeAdjustPolicy(AdjustToMinimumContentsLengthWithIcon);
    setIconSize({0, 0});
    setMaxVisibleItems(20);
    setModel(m_entries);
    auto* list = static_cast<QListView*>(view());
    list->setVerticalScrollBarPolicy(Qt::ScrollBarAsNeeded);
    list->setUniformItemSizes(true);
    list->setLayoutMode(QListView::Batched);
    list->setBatchSize(2000);
}

void StepBox::setProfile(const Profile& profile)
{
    m_entries->setProfile(profile);
    m_defaultSpelling = Period(profile, {}).choice().kind == StepChoice::Kind::Mean ? "-1" : "all";
    setEnabled(count() > 1);
    // The length is scaled down because Qt allows for the widest letter in each place, and these titles have narrow
    // ones.
    setMinimumContentsLength(m_entries->longestTitleLength() * fontMetrics().horizontalAdvance('0') /
                                 fontMetrics().horizontalAdvance('X') -
                             1);
}

void StepBox::showChoice(QString spelling, bool hasTimeRange)
{
    if (spelling == "default")
        spelling = m_defaultSpelling;
    // A time range turns the mean into a sum.
    if (hasTimeRange && (spelling == "-1" || spelling == "steady"))
        spelling = "all";
    setCurrentIndex(m_entries->rowOf(spelling));
}

} // namespace opscope

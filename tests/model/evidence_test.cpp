#include "support/expect.h"
#include "support/fixtures.h"
#include "support/simulated_program.h"

#include "selection/evidence.h"
#include "selection/selection_facts.h"

using namespace opscope;
using namespace opscope::test;

namespace {

/// Returns the question that the window asks when it follows `link`.
Question questionFor(const IndexPtr& index, const Link& link)
{
    Question question{index, nullptr, link.view};
    question.options.maxDepth = Options::kAnyDepth;
    question.options.step = {StepChoice::Kind::Steady};
    question.options.orderBy = tellingOrderOf(link.view, index->profile(), false);
    arrangeFor(link, question.options);
    return question;
}

/// Returns the names of the slices that the timeline lights for the selection.
Lines litBy(const Selection& selection, const ProfileIndex& index)
{
    const auto isLit = selection.testOfSlices(index, Progress());
    Lines names;
    for (const SliceId slice : index.profile().slices.ids()) {
        if (isLit(slice))
            names += QString::fromStdString(index.profile().name(slice));
    }
    return names;
}

/// Returns three steps, in each of which the GPU waits for two calls of a function that runs no op.
IndexPtr stepsThatWaitForPython()
{
    return openBytes(SimulatedProgram::repeating([](SimulatedProgram& program) {
        program.python("augment", 4000);
        program.op("aten::relu", "relu_kernel", 5);
        program.python("augment", 4000);
        program.launch("gemm", 2000);
    }));
}

} // namespace

/// What the window selects when a link is followed, and what Details then leads with.
class EvidenceTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init() { failOnWarnings(); }

    void aLinkSelectsItsRowsAndSetsNoFilter()
    {
        const IndexPtr index = stepsThatWaitForPython();
        const Link link = linkToRows(kOpView, {"aten::mm", "aten::relu"});
        const Question question = questionFor(index, link);
        QVERIFY(question.options == withoutRowFilters(question.options));

        const Evidence evidence = evidenceOf(link, question, Progress());
        QVERIFY(!evidence.isFilteredOut);
        const Report report = answer(question, Progress());
        Lines selected;
        for (const RowId row : evidence.selection.rowsIn(report))
            selected += QString::fromStdString(report.name(row));
        QCOMPARE(selected, (Lines{"aten::mm", "aten::relu"}));
        QVERIFY(report.children(Report::root()).size() > 2);
    }

    void aFilterThatHidesTheEvidenceIsReported()
    {
        const Link link = linkToRows(kOpView, {"aten::mm"});
        Question question = questionFor(stepsThatWaitForPython(), link);
        question.options.hideNames = {"aten::mm"};
        const Evidence evidence = evidenceOf(link, question, Progress());
        QCOMPARE(evidence.selection.title, "aten::mm");
        QVERIFY(evidence.isFilteredOut);
    }

    void aFunctionWithoutOpsHasItsCallsLit()
    {
        const IndexPtr index = stepsThatWaitForPython();
        const Summary summary = summaryOf(index);
        QVERIFY(!summary.plan.findings.empty());
        const Link& link = summary.plan.findings.front().link;
        const Question question = questionFor(index, link);
        const Selection selection = evidenceOf(link, question, Progress()).selection;
        QVERIFY(selection.hasWork() && !selection.lead);
        QCOMPARE(litBy(selection, *index), Lines(6, "m.py(1): augment"));

        const SelectionFacts facts = gatherFacts(question, selection, Progress());
        QCOMPARE(facts.heading, "augment");
        QCOMPARE(facts.place, "m.py:1");
        Lines figures;
        for (const KeyFigure& figure : facts.keyFigures)
            figures += QString::fromStdString(figure.value + " " + figure.caption);
        QCOMPARE(figures, (Lines{"8 ms 80% of the step", "2 calls a step", "4 ms each"}));
    }

    void everyFindingAndRankedEntryHasEvidence()
    {
        for (const QString& name : traceFixtures() + QStringList{"planted/gc_pause.json", "planted/python_loop.json",
                                                                 "planted/slow_loader.json", "planted/no_steps.json",
                                                                 "planted/kept_tensors.json", "planted/straggler",
                                                                 "walkthrough/before", "recorded/towers"}) {
            const IndexPtr index = open(name.toStdString());
            const Summary summary = summaryOf(index);
            std::vector<Link> links;
            for (const Finding& finding : summary.plan.findings)
                links.push_back(finding.link);
            for (const auto* list : {&summary.topLists().lines, &summary.topLists().types, &summary.topLists().scopes,
                                     &summary.kernelClasses}) {
                if (!list->empty() && list->front().link)
                    links.push_back(*list->front().link);
            }
            for (const Link& link : links) {
                const QString command = QString::fromStdString(commandOf(link));
                const Question question = questionFor(index, link);
                const Evidence evidence = evidenceOf(link, question, Progress());
                // Some links only put a table in order, and so point at nothing to select.
                if (!link.slices && !command.contains("_name_regexes"))
                    continue;
                QVERIFY2(!evidence.selection.empty() && !evidence.isFilteredOut, qPrintable(name + ": " + command));
                // The row `(python)` stands for the time between ops, and so for no slice.
                QVERIFY2(!litBy(evidence.selection, *index).isEmpty() || evidence.selection.title == "(python)",
                         qPrintable(name + ": " + command));
                QVERIFY2(!gatherFacts(question, evidence.selection, Progress()).heading.empty(),
                         qPrintable(name + ": " + command));
            }
        }
    }
};

QTEST_GUILESS_MAIN(EvidenceTest)
#include "evidence_test.moc"

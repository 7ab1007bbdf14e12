// Defines the table `allocation`.

#include "memory/purposes.h"
#include "sql/listing.h"
#include "sql/schema.h"

namespace opscope {
namespace {

struct BlockRow {
    const Pool* pool = nullptr;
    const Pool::Block* block = nullptr;

    Ticks birth() const { return pool->timeOf(block->birth); }
};

std::vector<BlockRow> listBlocks(const SqlSource& source)
{
    std::vector<BlockRow> rows;
    for (const Pool& pool : poolsOf(*source.index)) {
        for (const Pool::Block& block : pool.blocks)
            rows.push_back({&pool, &block});
    }
    return rows;
}

ColumnReader readPurposes(const SqlSource& source)
{
    return [&index = *source.index, &rows = rowsIn<BlockRow, listBlocks>(source)](std::size_t row) {
        return shortNameOf(purposesOf(index, *rows[row].pool).of(*rows[row].block));
    };
}

} // namespace

SqlTable allocationTable()
{
    using enum SqlType;
    using Blocks = Listing<BlockRow, listBlocks>;
    const ColumnOpener ops = Blocks::read([](BlockRow row) { return sqlId(row.block->op); });
    const auto lifetimeOf = [](BlockRow row) {
        const Moment death = row.block->death;
        return death == kNoIndex ? SqlValue() : SqlValue(row.pool->timeOf(death) - row.birth());
    };
    const auto stepOf = [](const Profile& profile, BlockRow row) {
        return sqlId(stepAt(profile, row.pool->rank, row.birth()));
    };
    const std::vector<SqlColumn> columns{
        {"id", RowNumber, "The block's id.", readRowNumbers},
        {"ts", Time, "The moment of its allocation.",
         lookedUp(Blocks::read([](BlockRow row) { return row.birth(); }), readMoments)},
        {"dur", Integer, "How long it lives. It is NULL for a block that is never freed.",
         lookedUp(Blocks::read(lifetimeOf), readLengths)},
        {"bytes", Integer, "Its size. TensorFlow 1 records a release as a block of negative size.",
         Blocks::read([](BlockRow row) { return row.block->bytes; })},
        {"pool", Text, "Its pool, as in the memory view.",
         Blocks::read([](BlockRow row) { return orNull(row.pool->name); })},
        {"rank", Integer, "The number of its rank.",
         lookedUp(Blocks::read([](BlockRow row) { return sqlId(row.pool->rank); }), readRankNumbers)},
        {"step", Integer, "The step in whose wall time it was allocated.",
         lookedUp(Blocks::read(stepOf), readStepNumbers)},
        {"op", Text, "The type of the op that allocated it.", lookedUp(ops, readOpTypes)},
        {"scope", Text, "The full name of the op that allocated it.", lookedUp(ops, readOpScopes)},
        {"line", Text, "The line that allocated it, as in `slice`.",
         lookedUp(lookedUp(ops, readOpStacks), readOwnLines)},
        {"purpose", Text, "`parameters`, `gradients`, `optimizer state`, `activations`, `temporaries` or `other`.",
         readPurposes},
    };
    return {"allocation", "Each block of memory.", 1e5, Blocks::count, columns};
}

} // namespace opscope

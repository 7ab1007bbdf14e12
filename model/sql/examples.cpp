#include "sql/examples.h"

#include <array>

namespace opscope {

std::span<const SqlExample> sqlExamples()
{
    static constexpr auto kExamples = std::to_array<SqlExample>({
        {"Time by name", R"(select name, count(*) as runs, sum(self_dur) / 1e6 as self_ms
from slice
where self_dur is not null
group by name
order by self_ms desc)"},
        {"The lines that own the wall clock", R"(select line, activity, sum(dur) / 1e6 as wall_ms
from critical_path
group by line, activity
order by wall_ms desc)"},
        {"The longest runs of ops", R"(select id, name, self_dur / 1e3 as self_us, step, line
from slice
order by self_dur desc
limit 100)"},
        {"Each step's wall time by activity", R"(select rank, step, activity, sum(dur) / 1e6 as wall_ms
from critical_path
group by rank, step, activity
order by rank, step, wall_ms desc)"},
        {"The median of each kernel in each step",
         R"(select short_name, step, count(*) as runs, median(dur) / 1e3 as median_us,
       round(percentile(dur, 99) / 1e3, 3) as p99_us
from kernel
group by name, step
order by sum(sum(dur)) over (partition by name) desc, name, step)"},
        {"Kernels that took longer than usual",
         R"(select id, short_name, step, dur / 1e3 as dur_us, usual / 1e3 as usual_us
from (select id, short_name, step, dur,
             median(dur) over (partition by name, grid, input_shapes) as usual
      from kernel)
where dur > usual
order by dur - usual desc
limit 100)"},
        {"Gaps over 100 us, and what came before",
         R"(select dur / 1e3 as idle_us, step, previous_op, next_op, line, previous_slice_id, next_slice_id
from gap
where dur > 100000
order by dur desc)"},
        {"Kernels and their launches",
         R"(select k.id, k.short_name, l.name as launch, (k.ts - l.ts) / 1e3 as after_us, k.line
from kernel k
join slice l on l.id = k.launcher_id
order by after_us desc)"},
        {"Tiny kernels by line", R"(select line, count(*) as kernels, round(avg(dur) / 1e3, 2) as mean_us
from kernel
where dur < 10000
group by line
order by kernels desc)"},
        {"Matmuls by shape", R"(select op, input_shapes, count(*) as kernels, sum(dur) / 1e6 as ms,
       round(sum(flops) / sum(dur) / 1e3, 1) as teraflops_per_s
from kernel
where class = 'matmul' and flops > 0
group by op, input_shapes
order by ms desc)"},
        {"Where the host waits for the GPU", R"(select line, name, count(*) as waits, sum(self_dur) / 1e6 as ms
from slice
where work = 'wait' and self_dur > 0
group by line, name
order by ms desc)"},
        {"Which rank comes last to collectives",
         R"(select rank, kind, count(*) as calls, sum(is_last) as times_last, sum(wait_dur) / 1e6 as wait_ms
from collective
group by rank, kind
order by times_last desc)"},
        {"The largest blocks of memory", R"(select bytes / 1e6 as mb, dur / 1e6 as lifetime_ms, purpose, op, line
from allocation
order by bytes desc
limit 100)"},
        {"The arguments that the file has", R"(select distinct flat_key, value_type
from args
order by flat_key)"},
    });
    return kExamples;
}

} // namespace opscope

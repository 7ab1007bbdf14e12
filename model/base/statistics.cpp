#include "base/statistics.h"

#include <boost/math/distributions/students_t.hpp>

namespace opscope {

double criticalT(double freedom, double probability)
{
    using namespace boost::math::policies;
    using Distribution = boost::math::students_t_distribution<double, policy<digits10<6>, promote_double<false>>>;
    return quantile(Distribution(std::max(freedom, 1.0)), probability);
}

} // namespace opscope

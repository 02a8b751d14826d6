#include <math.h>

double sum(const double *x, int count) {
  double total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) map(to : x[0 : count])
  for (int index = 0; index < count; ++index)
    total += sin(x[index]) * exp(x[index]);
  return total;
}

// The little linear algebra that the models need. A matrix is a list of rows.

/** @param {number[]} first @param {number[]} second */
export function dot(first, second) {
  let total = 0;
  for (let index = 0; index < first.length; index++) total += first[index] * second[index];
  return total;
}

/** @param {number[]} values */
export function sumOf(values) {
  let total = 0;
  for (let index = 0; index < values.length; index++) total += values[index];
  return total;
}

/** @param {number[]} values */
export function average(values) {
  return sumOf(values) / values.length;
}

/** The largest size of any. @param {number[]} values */
export function largest(values) {
  return values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
}

/** The furthest that two points are apart on any axis. @param {number[]} first @param {number[]} second */
export function distance(first, second) {
  return first.reduce((most, value, axis) => Math.max(most, Math.abs(value - second[axis])), 0);
}

/** @param {number[]} point @param {number[]} direction @param {number} amount */
export function moved(point, direction, amount) {
  return point.map((value, axis) => value + amount * direction[axis]);
}

/** @param {number[][]} matrix */
export function transposed(matrix) {
  return matrix[0].map((_, column) => matrix.map((row) => row[column]));
}

/** @param {number[][]} first @param {number[][]} second */
export function multiplied(first, second) {
  const columns = transposed(second);
  return first.map((row) => columns.map((column) => dot(row, column)));
}

/** R of the QR factorization, with a positive diagonal, by modified Gram-Schmidt. @param {number[][]} matrix */
export function triangleOf(matrix) {
  const columns = transposed(matrix);
  return columns.map((_, index) => {
    const length = Math.sqrt(dot(columns[index], columns[index]));
    const unit = columns[index].map((value) => value / length);
    return columns.map((column, other) => {
      if (other <= index) return other === index ? length : 0;
      const share = dot(unit, column);
      columns[other] = moved(column, unit, -share);
      return share;
    });
  });
}

/** The x of Rx = b, for an upper triangle R. @param {number[][]} triangle @param {number[]} values */
export function solveUpper(triangle, values) {
  const found = values.map(() => 0);
  for (let row = values.length - 1; row >= 0; row--) {
    found[row] = (values[row] - dot(triangle[row], found)) / triangle[row][row];
  }
  return found;
}

/** The x of RᵀRx = b. @param {number[][]} triangle @param {number[]} values */
export function solveSquared(triangle, values) {
  const half = values.map(() => 0);
  transposed(triangle).forEach((row, index) => {
    half[index] = (values[index] - dot(row, half)) / row[index];
  });
  return solveUpper(triangle, half);
}

/** Of RᵀR. A high power of it keeps only the direction that is stretched most. @param {number[][]} root */
export function largestEigenvalue(root) {
  /** @param {number[][]} square */
  const diagonalSum = (square) => square.reduce((total, row, index) => total + row[index], 0);
  const matrix = multiplied(transposed(root), root);
  let power = matrix;
  for (let round = 0; round < 40; round++) {
    const size = diagonalSum(power);
    const scaled = power.map((row) => row.map((value) => value / size));
    power = multiplied(scaled, scaled);
  }
  return diagonalSum(multiplied(matrix, power)) / diagonalSum(power);
}

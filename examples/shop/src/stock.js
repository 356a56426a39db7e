/** Returns the stock that is left, and does not change the one that it is given. */
export function take(stock, product, quantity) {
  if (quantity > (stock[product] ?? 0)) throw new RangeError(`Not enough ${product}`);
  return { ...stock, [product]: stock[product] - quantity };
}

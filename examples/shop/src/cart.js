/** In cents. Each line has `price`, in cents, and `quantity`. */
export function total(lines) {
  return lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0);
}

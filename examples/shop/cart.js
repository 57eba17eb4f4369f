/** What a cart costs. Each item has a `price` in cents, and may have a `quantity`. */
export function total(items) {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
}

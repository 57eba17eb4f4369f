// blessed-contrib's index loads every widget it has, so Wilk imports three by path. Its own types cover only the index.
declare module 'blessed-contrib/lib/widget/charts/line.js' {
  import type { Widgets } from 'blessed';
  export default function Line(options: object): Widgets.BoxElement & { setData(series: object[]): void };
}

declare module 'blessed-contrib/lib/widget/donut.js' {
  import type { Widgets } from 'blessed';
  export default function Donut(options: object): Widgets.BoxElement & { setData(donuts: object[]): void };
}

declare module 'blessed-contrib/lib/widget/sparkline.js' {
  import type { Widgets } from 'blessed';
  export default function Sparkline(
    options: object,
  ): Widgets.BoxElement & { setData(titles: string[], series: number[][]): void };
}

/** Something scarce that is lent out. A waiter who asks for much does not hold up one who asks for little. */
export class Allowance {
  private waiting: { amount: number; grant: () => void }[] = [];

  constructor(private left: number) {}

  get isWanted(): boolean {
    return this.waiting.length > 0;
  }

  tryTake(amount: number): boolean {
    if (amount > this.left) return false;
    this.left -= amount;
    return true;
  }

  async take(amount: number): Promise<void> {
    if (!this.tryTake(amount))
      await new Promise<void>((grant) => this.waiting.push({ amount, grant }));
  }

  giveBack(amount: number): void {
    this.left += amount;
    this.waiting = this.waiting.filter((waiter) => {
      const isServed = this.tryTake(waiter.amount);
      if (isServed) waiter.grant();
      return !isServed;
    });
  }
}

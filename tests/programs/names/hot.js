function steps(limit) {
  let count = 0;
  for (let i = 1; i < limit; i++)
    for (let n = i; n !== 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}

let total = 0;
for (let round = 0; round < 100; round++) total += steps(10000);
console.log(total);
